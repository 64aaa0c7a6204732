// Pictures, through libpng's full interface: its simple one would apply gamma.
#include "cli/array.h"

#include <errno.h>
#include <png.h>

static void fail_reading(png_structp png, png_const_charp message)
{
    die("%s is not a valid PNG: %s", (const char *)png_get_error_ptr(png), message);
}

static void fail_writing(png_structp png, png_const_charp message)
{
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) {}

static png_bytep *rows_of(const array *a)
{
    png_bytep *rows = allocate(a->shape[0], sizeof *rows);
    for (size_t y = 0; y < a->shape[0]; y++)
        rows[y] = (png_bytep)a->data + y * a->shape[1] * a->shape[2] * a->item_size;
    return rows;
}

array read_png(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        die("cannot read %s: %s", path, strerror(errno));
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, (void *)path, fail_reading, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        die("cannot read %s: there is not enough memory", path);
    png_init_io(png, file);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_swap(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);

    wz_scalar type = png_get_bit_depth(png, info) == 16 ? WZ_USHORT : WZ_UCHAR;
    array a = {type,
               NULL,
               wz_scalar_size(type),
               3,
               {png_get_image_height(png, info), png_get_image_width(png, info),
                png_get_channels(png, info)},
               NULL};
    a.data = allocate(item_count(&a), a.item_size);
    png_read_image(png, rows_of(&a));
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return a;
}

bool write_png(FILE *file, const array *a)
{
    static const int colours[] = {0, PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail_writing, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        return false;
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_write_struct(&png, &info);
        return false;
    }
    png_init_io(png, file);
    // The default takes several times as long, for files a tenth smaller.
    png_set_compression_level(png, 2);
    png_set_IHDR(png, info, (png_uint_32)a->shape[1], (png_uint_32)a->shape[0],
                 8 * (int)a->item_size, colours[a->shape[2]], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_rows(png, info, rows_of(a));
    png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, NULL);
    png_destroy_write_struct(&png, &info);
    return true;
}
