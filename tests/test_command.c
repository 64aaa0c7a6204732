// The wootz command, run as its users run it.
#include "support.h"

#include <glob.h>
#include <jansson.h>
#include <png.h>

#define KERNELS "tests/kernels/command.metal"
#define WOOTZ(...) RUN(program_path("wootz"), __VA_ARGS__)
#define RUN_KERNEL(...)                                                                            \
    WOOTZ("run", KERNELS, __VA_ARGS__, "--device", wz_device_get_info(device)->name)

static char *npy_file(const char *descr, bool fortran, const char *shape, const void *data,
                      size_t size)
{
    char *file = zeroed(128 + size);
    snprintf(file, 129, "\x93NUMPY\x01%c\x76%c%-117s\n", 0, 0,
             text_of("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }", descr,
                     fortran ? "True" : "False", shape));
    memcpy(file + 128, data, size);
    return write_file("in put.npy", file, 128 + size);
}

static void expect_success(outcome ended)
{
    assert_string_equal(ended.errors, "");
    assert_int_equal(ended.status, 0);
}

static void expect_npy(const char *path, const char *header, const void *data, size_t size)
{
    size_t length;
    const char *file = read_file(path, &length);
    assert_non_null(file);
    CONTAINS(file + (file[6] == 1 ? 10 : 12), header);
    assert_int_equal((length - size) % 64, 0);
    assert_memory_equal(file + length - size, data, size);
}

// Copies `count` values of a type from a file or a list to out.npy or out.png.
static outcome copy(const char *type, const char *from, int count, const char *output)
{
    return RUN_KERNEL(text_of("copy_%s", type), text_of("from=%s", from), "--threads",
                      text_of("%d", count), "--out", text_of("to=%s", scratch_path(output)));
}

DEVICE_TEST(run_takes_lists_structs_constants_and_shared_memory)
{
    const char *out = scratch_path("total.npy");
    outcome ended = RUN_KERNEL("accumulate", "total=10,20,0x1e,40", "record=3, 2.0", "--groups",
                               "2", "--group-size=2", "--shared", "shared=8", "--constant",
                               "offset=100", "-DEXTRA=1000", "--math", "fast", "--time", "--out",
                               text_of("total=%s:2x2", out));
    expect_success(ended);
    CONTAINS(ended.output, "median ");
    CONTAINS(ended.output, " us\n");
    expect_npy(out, "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 2, ), }",
               (int[]){1117, 1126, 1139, 1148}, sizeof(int[4]));
}

DEVICE_TEST(arrays_as_numpy_saves_them_are_converted)
{
    const char *out = scratch_path("out.npy");
    const float expected[] = {1, 2, 3, 4, 5, 6};
    expect_success(copy("float", npy_file("'<f8'", false, "2, 3", (double[]){1, 2, 3, 4, 5, 6}, 48),
                        6, "out.npy:6"));
    expect_npy(out, "'<f4'", expected, sizeof expected);
    expect_success(copy("float", npy_file("'<i8'", true, "2, 3", (int64_t[]){1, 4, 2, 5, 3, 6}, 48),
                        6, "out.npy:6"));
    expect_npy(out, "'<f4'", expected, sizeof expected);
    expect_success(copy("float", npy_file("'>u2'", false, "6L,", "\0\1\0\2\0\3\0\4\0\5\0\6", 12), 6,
                        "out.npy:6"));
    expect_npy(out, "'<f4'", expected, sizeof expected);
    expect_success(
        copy("float", npy_file("'<c8'", false, "3,", expected, sizeof expected), 6, "out.npy:6"));
    expect_npy(out, "'<f4'", expected, sizeof expected);
    expect_success(
        copy("bfloat", npy_file("'<f2'", false, "", &(uint16_t){0x5c04}, 2), 1, "out.npy:1"));
    expect_npy(out, "'<f4'", &(float){256}, sizeof(float));
    expect_success(
        copy("int8_t", npy_file("'<i8'", false, "2,", (int64_t[]){-1, 2}, 16), 2, "out.npy:2"));
    expect_npy(out, "'|i1'", "\xff\2", 2);
    expect_success(copy("float", npy_file("'<f8'", false, "0, 3", "", 0), 0, "out.npy:0x3"));
    expect_npy(out, "(0, 3, )", "", 0);
}

DEVICE_TEST(structs_and_chars_take_an_arrays_bytes)
{
    const char *out = scratch_path("out.npy"),
               *records = "[('id', '<i2'), ('', '|V2'), ('weight', '<f4')]";
    expect_success(copy("char", npy_file("'<f4'", false, "1,", &(float){1}, 4), 4, "out.npy:4"));
    expect_npy(out, "'|i1'", &(float){1}, 4);
    const char *input = npy_file(records, false, "2,", "12\0\0abcd34\0\0efgh", 16);
    expect_success(RUN_KERNEL("copy_Record", text_of("from=%s", input), text_of("to=%s", input),
                              "--threads", "2", "--out", text_of("to=%s", out)));
    expect_npy(out, text_of("{'descr': %s, 'fortran_order': False, 'shape': (2, )", records),
               "12\0\0abcd34\0\0efgh", 16);
}

static char *png_file(png_uint_32 format, const void *pixels, const void *palette)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = 2,
                       .height = 1,
                       .format = format,
                       .colormap_entries = 2};
    char *path = scratch_path("in.PNG");
    assert_true(png_image_write_to_file(&image, path, 0, pixels, 0, palette));
    return path;
}

DEVICE_TEST(pictures_keep_their_channels_and_span_zero_to_one_as_floats)
{
    const char *out = scratch_path("out.npy");
    expect_success(
        copy("float", png_file(PNG_FORMAT_GA, (uint8_t[]){0, 51, 255, 102}, NULL), 4, "out.npy:4"));
    expect_npy(out, "'<f4'", (float[]){0, 0.2f, 1, 0.4f}, sizeof(float[4]));
    expect_success(copy("ushort", png_file(PNG_FORMAT_LINEAR_Y, (uint16_t[]){258, 65535}, NULL), 2,
                        "out.png:1x2"));
    expect_success(copy("ushort", scratch_path("out.png"), 2, "out.npy:2"));
    expect_npy(out, "'<u2'", (uint16_t[]){258, 65535}, 4);
    expect_success(copy("uchar", png_file(PNG_FORMAT_RGB_COLORMAP, (uint8_t[]){1, 0}, "abcdef"), 6,
                        "out.npy:6"));
    expect_npy(out, "'|u1'", "defabc", 6);
    expect_success(copy("float", "-1,0.2,7,nan", 4, "out.png:1x1x4"));
    expect_success(copy("uchar4", scratch_path("out.png"), 1, "out.npy:4"));
    expect_npy(out, "'|u1'", (uint8_t[]){0, 51, 255, 0}, 4);
}

static void expect_failure(outcome ended, int status, const char *words)
{
    CONTAINS(ended.errors, words);
    assert_int_equal(ended.status, status);
    assert_string_equal(ended.output, "");
    glob_t left = {0};
    assert_int_equal(glob(scratch_path("none.*"), 0, NULL, &left), GLOB_NOMATCH);
    globfree(&left);
}

TEST(a_failed_run_names_the_cause_and_leaves_no_file)
{
    const char *out = text_of("--out=to=%s:4", scratch_path("none.npy")),
               *broken = write_text("syntax.metal", "\nkernel void k() { 1 +; }");
#define TRY_RUN(...) WOOTZ("run", "--device=cpu", "--threads=4", out, __VA_ARGS__)
    expect_failure(TRY_RUN(broken, "k"), 1, "syntax.metal:2:22: error: expected expression");
    expect_failure(TRY_RUN(KERNELS, "copy_flot", "from=1"), 1,
                   "no kernel \"copy_flot\"; did you mean \"copy_float\"?");
    expect_failure(TRY_RUN("absent.metal", "k"), 1, "cannot read absent.metal: No such file");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=1", "--device=cuda:99"), 1,
                   "there is no device \"cuda:99\"");
    expect_failure(TRY_RUN(KERNELS, "copy_int"), 1,
                   "copy_int: \"from\" (int) is missing; give from=VALUE");
    expect_failure(
        WOOTZ("run", "--device=cpu", "--threads=1000000000", out, KERNELS, "copy_int", "from=1"), 1,
        "went outside its memory");
    expect_failure(RUN("WOOTZ_TARGET=avx2", program_path("wootz"), "list", KERNELS), 1,
                   "WOOTZ_TARGET: there is no target \"avx2\"");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "form=1"), 1,
                   "has no parameter \"form\"; it has from, to");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "i=1"), 1, "\"i\" is a built-in");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=1,2.5"), 1,
                   "from: 2.5 is not a whole number");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=1,,2"), 1, "from: \"\" is not a number");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=data.txt"), 1,
                   "is not a number, a comma list, or a file ending in .npy or .png");
    expect_failure(TRY_RUN(KERNELS, "copy_uchar", "from=256"), 1, "256 is out of range for uchar");
    expect_failure(TRY_RUN(KERNELS, "copy_float3", "from=1,2,3"), 1,
                   "takes a multiple of 4 numbers, not 3");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=absent.npy"), 1,
                   "cannot read absent.npy: No such file");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=1,2,3,4", "--out=from=/absent/second.npy"), 1,
                   "cannot write /absent/second.npy");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=1,2,3,4",
                           text_of("--out=from=%s", scratch_path("none.png"))),
                   1, "HEIGHTxWIDTH");
    expect_failure(TRY_RUN(KERNELS, "copy_int", "from=1,2,3,400",
                           text_of("--out=from=%s:2x2", scratch_path("none.png"))),
                   1, "400 (element 3) is out");
}

TEST(a_file_that_would_be_misread_is_refused)
{
    static const char zeros[96];
    expect_failure(WOOTZ("run", KERNELS, "accumulate", "--device=null", "--threads=1",
                         "--constant=offset=1",
                         text_of("record=%s", npy_file("'<f8'", false, "2,", zeros, 16))),
                   1, "holds 64-bit numbers");
    expect_failure(copy("int", npy_file("'<f8'", false, "1,", &(double){0.5}, 8), 1, "none.npy:1"),
                   1, "0.5 is not a whole number");
    expect_failure(copy("int", npy_file("'<f8'", false, "2,", zeros, 8), 1, "none.npy:1"), 1,
                   "it may be cut short");
    expect_failure(copy("int", npy_file("'<f8'", false, "99999999999, 99999999999", zeros, 8), 1,
                        "none.npy:1"),
                   1, "more than 2^48 elements");
    expect_failure(copy("int", npy_file("'|O'", false, "1,", zeros, 8), 1, "none.npy:1"), 1,
                   "holds Python objects");
    expect_failure(copy("int", npy_file("'<U2'", false, "1,", zeros, 8), 1, "none.npy:1"), 1,
                   "holds '<U2', which cannot be converted");
    expect_failure(copy("int", npy_file("'<f8'", false, "-1,", zeros, 8), 1, "none.npy:1"), 1,
                   "its shape is malformed");
    expect_failure(copy("float3", npy_file("'<f8'", false, "4, 3", zeros, 96), 1, "none.npy:4"), 1,
                   "ends in an axis of 3");
    expect_failure(copy("uchar4", png_file(PNG_FORMAT_RGB, zeros, NULL), 1, "none.npy:4"), 1,
                   "has 3 channels, but each uchar4");
    expect_failure(
        copy("int", write_text("text.npy", "PK and more of an archive"), 1, "none.npy:1"), 1,
        "such as .npz");
    expect_failure(copy("int", write_text("text.png", "not a picture at all"), 1, "none.npy:1"), 1,
                   "text.png is not a valid PNG");
}

TEST(wrong_usage_exits_with_status_two)
{
    expect_failure(RUN(program_path("wootz")), 2, "usage: wootz COMMAND");
    expect_failure(WOOTZ("walk"), 2, "there is no command \"walk\"");
    expect_failure(WOOTZ("list"), 2, "list needs a FILE");
    expect_failure(WOOTZ("devices", "--time"), 2, "devices has no option --time");
    expect_failure(WOOTZ("run", KERNELS, "k", "--wrong"), 2, "run has no option --wrong");
    expect_failure(WOOTZ("run", KERNELS, "k"), 2, "either --threads or --groups");
    expect_failure(WOOTZ("run", KERNELS, "k", "--groups", "4"), 2, "--groups needs --group-size");
    expect_failure(WOOTZ("run", KERNELS, "k", "--threads"), 2, "--threads needs a value");
    expect_failure(WOOTZ("run", KERNELS, "k", "--threads", "4x4"), 2, "not \"4x4\"");
    expect_failure(WOOTZ("run", KERNELS, "k", "--threads", "4", "--out", "to=a.txt"), 2,
                   "must end in .npy or .png");
    expect_failure(WOOTZ("run", KERNELS, "k", "--threads", "4", "--math", "quick"), 2,
                   "safe, relaxed or fast");
}

TEST(help_goes_to_standard_output)
{
    CONTAINS(WOOTZ("--help").output, "  run ");
    CONTAINS(WOOTZ("run", "--help").output, "--group-size X[,Y[,Z]]");
    assert_string_equal(WOOTZ("--version").output, "wootz " WZ_VERSION "\n");
}

TEST(devices_and_list_print_text_and_json)
{
    CONTAINS(WOOTZ("devices").output, "null    validates");
    CONTAINS(WOOTZ("list", KERNELS).output,
             "kernel copy_float3\n    device float3 *from [[buffer(0)]]\n");
    json_t *devices = json_loads(WOOTZ("devices", "--json").output, 0, NULL),
           *listed = json_loads(WOOTZ("list", KERNELS, "accumulate", "--json").output, 0, NULL);
    assert_int_equal(json_array_size(devices), wz_device_count());
    const char *member, *constant;
    int offset, index;
    assert_int_equal(
        json_unpack(listed, "{s:[{s:[{}, {s:{s:[{}, {s:s, s:i}]}}]}!], s:[{s:s, s:i}]}", "kernels",
                    "parameters", "type", "members", "name", &member, "offset", &offset,
                    "constants", "name", &constant, "index", &index),
        0);
    assert_true(strcmp(member, "weight") == 0 && offset == 4 && strcmp(constant, "offset") == 0 &&
                index == 4);
    json_decref(devices);
    json_decref(listed);
}

DEVICE_TEST(the_demo_makes_a_picture)
{
    const char *name = wz_device_get_info(device)->name, *path = scratch_path("demo.png");
    outcome ended = RUN(text_of("WOOTZ_DEVICE=%s", name), program_path("wootz-demo"),
                        "examples/demo.metal", path);
    expect_success(ended);
    CONTAINS(ended.output, text_of("device   %s", name));
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, path));
    size_t count = (size_t)image.width * image.height;
    const uint8_t (*pixels)[4] = zeroed(4 * count);
    assert_true(png_image_finish_read(&image, NULL, (void *)pixels, 0, NULL));
    // The exposure kernel brings the mean brightness, before its tone curve, to 0.2.
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        for (int channel = 0; channel < 3; channel++) {
            double level = (pixels[i][channel] + 0.5) / 255;
            total += (const double[]){0.2126, 0.7152, 0.0722}[channel] * level * level /
                     (1 - level * level);
        }
    }
    assert_in_range((unsigned)(1000 * total / (double)count), 198, 201);
}
