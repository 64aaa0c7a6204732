// usage: wootz-demo demo.metal OUT.png
//
// Makes and filters a picture with three Metal kernels, on the best device.
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <wootz/wootz.h>

enum { WIDTH = 1600, HEIGHT = 1000, PIXELS = WIDTH * HEIGHT };

static void check(wz_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", wz_last_error());
        exit(EXIT_FAILURE);
    }
}

static double milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static wz_buffer *new_buffer(wz_device *device, size_t size)
{
    wz_buffer *buffer;
    check(wz_buffer_create(device, &(wz_buffer_desc){.size = size}, &buffer));
    return buffer;
}

// Returns how long the kernels took.
static double render(wz_device *device, wz_library *library, void *rgba)
{
    wz_pipeline *draw, *glow, *expose;
    check(wz_library_pipeline(library, "draw", NULL, &draw));
    check(wz_library_pipeline(library, "glow", NULL, &glow));
    check(wz_library_pipeline(library, "expose", NULL, &expose));
    wz_buffer *picture = new_buffer(device, PIXELS * sizeof(uint16_t[4])),
              *glowing = new_buffer(device, PIXELS * sizeof(uint16_t[4]));
    wz_buffer *brightness = new_buffer(device, sizeof(float)),
              *pixels = new_buffer(device, PIXELS * sizeof(uint8_t[4]));

    // Each kernel needs the one before it, and Wootz sees to that.
    double start = milliseconds_now();
    const float seed[2] = {-0.7885f, 0.1475f};
    wz_queue *queue = wz_device_queue(device);
    check(wz_launch(queue, draw, wz_threads(WIDTH, HEIGHT), picture, wz_value(seed)));
    check(wz_launch(queue, glow, wz_group_size(wz_threads(WIDTH, HEIGHT), 16, 16), picture, glowing,
                    brightness));
    check(wz_launch(queue, expose, wz_threads(PIXELS), glowing, brightness, pixels));
    check(wz_queue_wait(queue));
    double elapsed = milliseconds_now() - start;

    check(wz_buffer_read(pixels, 0, wz_buffer_size(pixels), rgba));
    wz_buffer_release(picture);
    wz_buffer_release(glowing);
    wz_buffer_release(brightness);
    wz_buffer_release(pixels);
    return elapsed;
}

int main(int argc, char **argv)
{
    static uint8_t rgba[PIXELS][4];
    if (argc != 3) {
        fputs("usage: wootz-demo demo.metal OUT.png\n", stderr);
        return 2;
    }
    wz_device *device;
    wz_library *library;
    check(wz_device_default(&device));
    double start = milliseconds_now();
    check(wz_library_create(device, &(wz_library_desc){.path = argv[1]}, &library));
    render(device, library, rgba);
    double first = milliseconds_now() - start, again = render(device, library, rgba);
    wz_library_release(library);

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = WIDTH,
                       .height = HEIGHT,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    if (!png_image_write_to_file(&image, argv[2], 0, rgba, 0, NULL)) {
        fprintf(stderr, "cannot write %s: %s\n", argv[2], image.message);
        return EXIT_FAILURE;
    }
    const wz_device_info *info = wz_device_get_info(device);
    printf("device   %s (%s)\n", info->name, info->description);
    printf(
        "time     %.2f ms for %d x %d pixels (%.0f ms the first time, with loading or compiling)\n",
        again, WIDTH, HEIGHT, first);
    printf("picture  %s\n", argv[2]);
    return EXIT_SUCCESS;
}
