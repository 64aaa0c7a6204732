// Libraries, reflection, function constants and compile options.
#include "support.h"

#include <sys/stat.h>

static wz_library *the_library(void)
{
    return library_of(&(wz_library_desc){.path = "tests/kernels/library.metal"});
}

#define WITH(...)                                                                                  \
    &(wz_pipeline_desc){.constants = (wz_constant[]){__VA_ARGS__},                                 \
                        .constant_count =                                                          \
                            sizeof((wz_constant[]){__VA_ARGS__}) / sizeof(wz_constant)}

static void *first_output(wz_library *library, const char *kernel, const wz_pipeline_desc *desc)
{
    wz_pipeline *pipeline;
    wz_buffer *out = buffer_of(NULL, 16);
    OK(wz_library_pipeline(library, kernel, desc, &pipeline));
    OK(wz_launch(queue, pipeline, wz_threads(1), out));
    return contents_of(out);
}

TEST(a_library_lists_its_kernels_and_constants)
{
    static const char *const names[] = {"apply_factor",  "sum_steps",  "optional_bias",
                                        "blas::nothing", "reflected",  "fill_float",
                                        "fill_short",    "fill_seven", "fill_int"};
    wz_library *library = the_library();
    assert_int_equal(wz_library_kernel_count(library), COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(wz_library_kernel_name(library, i), names[i]);
    assert_null(wz_library_kernel_name(library, COUNT_OF(names)));
    assert_int_equal(wz_library_constant_count(library), 4);
    const wz_constant_info *steps = wz_library_constant(library, 2);
    assert_string_equal(steps->name, "steps");
    assert_string_equal(steps->type->name, "short3");
    assert_true(steps->index == 7 && steps->type->scalar == WZ_SHORT);
}

TEST(reflection_gives_parameters_and_their_layout)
{
    static const struct {
        const char *name, *type;
        wz_parameter_kind kind;
        uint32_t index;
        size_t size;
        wz_scalar scalar;
    } expected[] = {
        {"scene", "Scene", WZ_PARAMETER_CONSTANT, 1, 176, WZ_NO_SCALAR},
        {"hits", "atomic_int", WZ_PARAMETER_DEVICE, 0, 4, WZ_INT},
        {"raw", "void", WZ_PARAMETER_DEVICE, 2, 0, WZ_NO_SCALAR},
        {"tile", "bfloat2", WZ_PARAMETER_THREADGROUP, 2, 4, WZ_BFLOAT},
        {"unused", "int8_t", WZ_PARAMETER_DEVICE, 3, 1, WZ_CHAR},
        {"at", "ushort2", WZ_PARAMETER_BUILTIN, 0, 4, WZ_USHORT},
    };
    for (int all_at_once = 0; all_at_once < 2; all_at_once++) {
        wz_library *library = the_library();
        const wz_kernel_info *info;
        if (all_at_once)
            OK(wz_library_reflect(library));
        OK(wz_library_kernel(library, "reflected", &info));
        assert_int_equal(info->parameter_count, COUNT_OF(expected));
        for (size_t i = 0; i < COUNT_OF(expected); i++) {
            const wz_parameter *p = info->parameters[i];
            assert_string_equal(p->name, expected[i].name);
            assert_string_equal(p->type->name, expected[i].type);
            assert_true(p->kind == expected[i].kind && p->index == expected[i].index &&
                        p->is_reference == (i == 0));
            assert_true(p->type->size == expected[i].size && p->type->scalar == expected[i].scalar);
        }
        assert_string_equal(info->parameters[5]->builtin, "thread_position_in_grid");
        const wz_member *lights = info->parameters[0]->type->members[1], *const *light =
                                                                             lights->type->element
                                                                                 ->members;
        assert_string_equal(lights->type->name, "Light[3]");
        assert_string_equal(light[0]->type->name, "packed_float3");
        assert_string_equal(light[2]->type->name, "float2x2[2]");
        assert_true(lights->offset == 8 && light[1]->offset == 16 && light[2]->offset == 24 &&
                    light[2]->type->scalar == WZ_FLOAT);
    }
}

TEST(a_pipeline_says_what_it_reads_and_writes_in_the_order_of_its_arguments)
{
    wz_pipeline *pipeline = pipeline_in(the_library(), "reflected");
    const wz_pipeline_info *info = wz_pipeline_get_info(pipeline);
    char *found = "";
    for (size_t i = 0; i < info->binding_count; i++)
        found = text_of("%s %s:%s%s", found, info->bindings[i]->parameter->name,
                        info->bindings[i]->is_read ? "r" : "",
                        info->bindings[i]->is_written ? "w" : "");
    assert_string_equal(found, " hits:rw scene:r raw:w unused: tile:");
    wz_buffer *any = buffer_of(NULL, 256);
    OK(wz_launch(queue, pipeline, wz_threads(1), any, any, any));
}

DEVICE_TEST(templates_are_instantiated_under_their_host_names)
{
    wz_library *library = the_library();
    assert_true(*(float *)first_output(library, "fill_float", NULL) == 3);
    assert_true(*(float *)first_output(library, "fill_seven", NULL) == 7);
    assert_int_equal(*(int *)first_output(library, "fill_short", NULL), 3);
}

DEVICE_TEST(function_constants_specialise_a_kernel)
{
    wz_library *library = the_library();
    assert_true(*(float *)first_output(library, "apply_factor",
                                       WITH({"scaled", .value = {wz_integer(false)}})) == 1);
    assert_true(*(float *)first_output(library, "apply_factor",
                                       WITH({"scaled", .value = {wz_integer(true)}},
                                            {.index = 1, .value = {wz_real(1.5)}})) == 3);
    assert_int_equal(*(int *)first_output(library, "sum_steps", NULL), -1);
    assert_int_equal(*(int *)first_output(
                         library, "sum_steps",
                         WITH({"steps", .value = {wz_integer(1), wz_real(20), wz_integer(-300)}})),
                     -279);
}

DEVICE_TEST(optional_parameters_exist_only_for_their_constants)
{
    wz_library *library = the_library();
    for (int has_bias = 0; has_bias < 2; has_bias++) {
        wz_pipeline *pipeline;
        wz_buffer *out = buffer_of(NULL, sizeof(float));
        OK(wz_library_pipeline(library, "optional_bias",
                               WITH({"has_bias", .value = {wz_integer(has_bias)}}), &pipeline));
        assert_string_equal(wz_pipeline_get_info(pipeline)->bindings[1]->parameter->name,
                            has_bias ? "bias" : "fallback");
        OK(wz_launch(queue, pipeline, wz_threads(1), out, buffer_of(&(float){5}, sizeof(float))));
        assert_true(*(float *)contents_of(out) == (has_bias ? 5 : -5));
    }
}

TEST(equal_constants_give_one_pipeline_however_they_are_spelled)
{
    wz_library *library = the_library();
    wz_pipeline *first, *second, *third;
    OK(wz_library_pipeline(
        library, "apply_factor",
        WITH({"scaled", .value = {wz_integer(1)}}, {"scale", .value = {wz_integer(2)}}), &first));
    OK(wz_library_pipeline(
        library, "apply_factor",
        WITH({.index = 1, .value = {wz_real(2)}}, {.index = 0, .value = {wz_natural(1)}}),
        &second));
    OK(wz_library_pipeline(
        library, "apply_factor",
        WITH({"scaled", .value = {wz_integer(1)}}, {"scale", .value = {wz_integer(3)}}), &third));
    assert_ptr_equal(first, second);
    assert_ptr_not_equal(first, third);
}

TEST(wrong_names_and_constants_are_clear_errors)
{
    wz_library *library = the_library();
    wz_pipeline *pipeline = NULL;
    FAILS(wz_library_pipeline(library, "sum_step", NULL, &pipeline), WZ_ERROR_NOT_FOUND,
          "library.metal has no kernel \"sum_step\"; did you mean \"sum_steps\"?");
    FAILS(wz_library_pipeline(library, "nothing", NULL, &pipeline), WZ_ERROR_NOT_FOUND,
          "did you mean \"blas::nothing\"?");
    FAILS(wz_library_pipeline(library, "fill_flaot", NULL, &pipeline), WZ_ERROR_NOT_FOUND,
          "did you mean \"fill_float\"?");
    FAILS(wz_library_pipeline(library, "apply_factor", WITH({"scaled", .value = {wz_integer(1)}}),
                              &pipeline),
          WZ_ERROR_COMPILE,
          "library.metal:13: error: the function constant \"scale\" is needed here but was given "
          "no value");
    FAILS(wz_library_pipeline(library, "sum_steps", WITH({"Steps", .value = {wz_integer(1)}}),
                              &pipeline),
          WZ_ERROR_NOT_FOUND, "did you mean \"steps\"?");
    FAILS(wz_library_pipeline(library, "sum_steps", WITH({.index = 9, .value = {wz_integer(1)}}),
                              &pipeline),
          WZ_ERROR_NOT_FOUND, "with index 9");
    FAILS(wz_library_pipeline(library, "sum_steps", WITH({"steps", .value = {wz_integer(1)}}),
                              &pipeline),
          WZ_ERROR_INVALID, "takes 3 numbers, not 1");
    FAILS(wz_library_pipeline(library, "sum_steps", WITH({"scaled", .value = {wz_integer(2)}}),
                              &pipeline),
          WZ_ERROR_INVALID, "2 is out of range for bool");
    FAILS(wz_library_pipeline(
              library, "sum_steps",
              WITH({"scale", .value = {wz_real(1)}}, {.index = 1, .value = {wz_real(1)}}),
              &pipeline),
          WZ_ERROR_INVALID, "\"scale\" is given twice");
    assert_null(pipeline);
}

DEVICE_TEST(defines_folders_and_headers_in_memory_reach_the_source)
{
    mkdir(scratch_path("some headers"), 0700);
    write_text("some headers/on_disk.h", "#define ON_DISK 20\n");
    wz_library *library = library_of(&(wz_library_desc){
        .source = "#include <on_disk.h>\n#include \"deep/first.h\"\nkernel void k(device int *out) "
                  "{ *out = FLAG + ON_DISK + IN_MEMORY + SUM; }",
        .defines = (const char *[]){"FLAG", "SUM=(1000 + 3000)", NULL},
        .include_dirs = (const char *[]){scratch_path("some headers"), NULL},
        .headers = (wz_header[]){{"deep/first.h", "#include \"second.h\""},
                                 {"deep/second.h", "#define IN_MEMORY 300"},
                                 {0}},
    });
    assert_int_equal(*(int *)first_output(library, "k", NULL), 4321);
}

DEVICE_TEST(two_sources_with_one_kernel_name_each_run_their_own_code)
{
    wz_buffer *out[2];
    for (int i = 0; i < 2; i++) {
        wz_library *library = library_of(&(wz_library_desc){
            .source = text_of("kernel void k(device int *out) { *out = %d; }", i + 1)});
        OK(wz_launch(queue, pipeline_in(library, "k"), wz_threads(1),
                     out[i] = buffer_of(NULL, sizeof(int))));
    }
    assert_true(*(int *)contents_of(out[0]) == 1 && *(int *)contents_of(out[1]) == 2);
}

DEVICE_TEST(a_file_as_editors_save_it_gives_the_same_result)
{
    const char *path = write_text("-caf\xc3\xa9 \"1\" \xff.metal",
                                  "\xef\xbb\xbf// caf\xc3\xa9, and Latin-1: \xe9\r\n#include "
                                  "<metal_stdlib>\r\n#define TWICE(x) \\\r\n  (2 * (x))\r\n"
                                  "kernel void k(device float *gr\xc3\xb6\xc3\x9f"
                                  "e) {\r\n#pragma unroll(TWICE(1))\r\n"
                                  "  for (int i = 0; i < 2; i++) *gr\xc3\xb6\xc3\x9f"
                                  "e += TWICE(1.5);\r\n}");
    assert_true(*(float *)first_output(library_of(&(wz_library_desc){.path = path}), "k", NULL) ==
                6);
}

DEVICE_TEST(half_denormals_and_infinity_survive_in_every_maths_mode)
{
    for (wz_math math = WZ_MATH_SAFE; math <= WZ_MATH_FAST; math++) {
        wz_library *library = library_of(&(wz_library_desc){
            .source = "kernel void k(device float *out, constant half &tiny, constant float &low) {"
                      " out[0] = tiny * 16384.0h; out[1] = metal::exp(low); out[2] = low == "
                      "-INFINITY; out[3] = 3 / out[0]; }",
            .math = math});
        wz_buffer *out = buffer_of(NULL, sizeof(float[4]));
        OK(wz_launch(queue, pipeline_in(library, "k"), wz_threads(1), out, 0x1p-24,
                     -__builtin_inf()));
        assert_memory_equal(contents_of(out), ((float[]){0x1p-10f, 0, 1, 3072}), sizeof(float[4]));
    }
}
