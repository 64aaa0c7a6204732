// What cannot be compiled rightly is refused, at the user's own file and line.
#include "support.h"

// Its first line is the second of the file.
static void expect_refusal(const char *source, const char *place, const char *words)
{
    wz_library *library = NULL;
    wz_pipeline *pipeline;
    wz_status status = wz_library_create(
        device,
        &(wz_library_desc){.source = text_of("using namespace metal;\n%s", source),
                           .name = "mine.metal"},
        &library);
    status = status ? status : wz_library_pipeline(library, "k", NULL, &pipeline);
    wz_library_release(library);
    FAILS(status, WZ_ERROR_COMPILE, words);
    CONTAINS(wz_last_error(), text_of("mine.metal:%s:", place));
}

TEST(a_syntax_error_shows_the_users_line_and_column)
{
    const char *path = write_text("broken.metal", "#include \"broken.h\"\n");
    write_text("broken.h", "// A header.\nkernel void k(device float *x [[buffer(0)]],\tthread  "
                           "int y) { x[0] = 1.0 +; }\n");
    wz_library *library;
    FAILS(wz_library_create(device, &(wz_library_desc){.path = path}, &library), WZ_ERROR_COMPILE,
          text_of("broken.h:2:75: error: expected expression\n    kernel void k(device float *x "
                  "[[buffer(0)]],\tthread  int y) { x[0] = 1.0 +; }\n"
                  "    %44s\t%29s^",
                  "", ""));
}

TEST(errors_speak_of_metal_types_and_never_of_the_standard_library)
{
    expect_refusal("kernel void k(device half *x) {\n threadgroup half *p = x; }", "3",
                   "'threadgroup half *' with an lvalue of type 'device half *'");
    expect_refusal("kernel void k(device float2 *x) {\n *x = x->xz; }", "3",
                   "names a component that the vector lacks");
    expect_refusal("kernel void k(device float2 *x) {\n x->xx = 1; }", "3",
                   "a swizzle that repeats cannot be assigned");
    expect_refusal("kernel void k(device long *x) {\n\n *x = as_type<long>(1); }", "4",
                   "as_type needs two types of the same size");
    assert_null(strstr(wz_last_error(), "metal_types"));
    expect_refusal("\n#include \"absent.h\"", "3", "'absent.h' file not found");
    expect_refusal("template <class T> kernel void f(device T *x) {\n *x = x->y; }\ntemplate "
                   "[[host_name(\"k\")]] kernel void f(device int *);",
                   "3", "is not a structure");
}

TEST(a_bracket_without_its_partner_is_pointed_out)
{
    expect_refusal("\x1b[32m\nkernel void k() {}", "2", "this '[' is never closed");
    expect_refusal("kernel void k(\n{ ] }", "3", "this ']' does not match the '{' on line 3");
    expect_refusal("[kernel]] void k() {}", "2", "this ']' closes nothing");
    expect_refusal("[kernel] void k() {}", "2", "error");
}

TEST(what_would_be_miscompiled_is_refused)
{
    static const char *const cases[][3] = {
        {"kernel void k(device float4 *x, device int4 *y) {\n *x = *y; }", "3",
         "no viable overloaded '='"},
        {"kernel void k(device int2 *x) {\n *x *= 0.5; }", "3", "no viable overloaded '*='"},
        {"kernel void k(device float2 *x) {\n *x = {1, 2, 3}; }", "3", "too many components"},
        {"kernel void k(device float4 *x, constant int &i) {\n x->xyz[i] = 1; }", "3",
         "cannot assign"},
        {"kernel void k(device int *x) {\n static int count; *x = count++; }", "3",
         "\"count\" outlives a thread"},
        {"int total;\nkernel void k(device int *x) { *x = total++; }", "2",
         "\"total\" outlives a thread"},
        {"kernel void k(device int *x) {\n threadgroup int a, *b; }", "3",
         "declare pointers apart"},
        {"int f(int n) {\n return n < 2 ? n : f(n - 1) + f(n - 2) * f(n - 3); }\nkernel void "
         "k(device int *x) { *x = f(*x); }",
         "4", "recursion"},
        {"int f(int);\nkernel void k(device int *x) {\n *x = f(1); }", "4",
         "declared but not defined"},
        {"kernel void k(device int *x) {\n int *a = (int *)__builtin_alloca(*x); a[x[1]] = 1; *x = "
         "a[x[2]]; }",
         "3", "the size of an array"},
        {"kernel void k(device int *x) {\n int a[1 << 20]; a[x[1]] = 1; *x = a[x[2]]; }", "2",
         "4194304 bytes of variables"},
        {"kernel void k(device int *x) { int own[2];\n device int *p = own; p[*x] = 1; *x = "
         "own[0]; }",
         "3", "cannot change its address space"},
        {"kernel void k(device float *x) {\n *x = __builtin_sinf(*x); }", "3", "call metal::sin"},
        {"kernel void k(device float *x) {\n *x = fwidth(*x); }", "3", "fwidth"},
        {"float g(float); int g(int);\nkernel void k(device int *x) { *x = g(1) + g(1.f); }", "3",
         "declared but not defined"},
        {"kernel void k() {\n asm(\"trap;\"); }", "3", "inline assembly"},
        {"struct S { int f() thread { return 1; } int f() device { return 2; } };\nkernel void "
         "k(device S *s, device int *x) { *x = s->f(); }",
         "3", "different bodies"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], cases[i][1], cases[i][2]);
}

TEST(a_wrong_signature_names_the_parameter)
{
    static const char *const cases[][2] = {
        {"kernel void k(float scale) {}", "k: parameter \"scale\" needs an attribute"},
        {"kernel void k(thread float *p) {}",
         "\"p\" must be in the device, constant or threadgroup address space"},
        {"kernel void k(float i [[thread_position_in_grid]]) {}",
         "\"i\" is float, but [[thread_position_in_grid]] needs uint or ushort"},
        {"kernel void k(uint2 i [[thread_index_in_simdgroup]]) {}", "\"i\" is uint2"},
        {"kernel void k(uint i [[thread_position_in_gird]]) {}",
         "cannot have the attribute [[thread_position_in_gird]]"},
        {"kernel void k(device int *a [[threadgroup(0)]]) {}",
         "cannot have the attribute [[threadgroup]]"},
        {"kernel void k(device int *a [[buffer(31)]]) {}",
         "has index 31, but indices run from 0 to 30"},
        {"kernel void k(device int *a [[buffer(1)]], constant int &b [[buffer(1)]]) {}",
         "\"a\" and \"b\" both have index 1"},
        {"kernel void k(texture2d<float, access::write> t [[texture(0)]]) { t.write(1, 0); }",
         "\"t\" is a texture or a sampler"},
        {"kernel int k() { return 1; }", "a kernel must return void"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], "2", cases[i][1]);
}

TEST(an_unreadable_file_is_an_error_that_names_the_cause)
{
    wz_library *library = NULL;
    FAILS(wz_library_create(device, &(wz_library_desc){.path = "absent.metal"}, &library),
          WZ_ERROR_NOT_FOUND, "cannot read absent.metal: No such file");
    FAILS(wz_library_create(device, &(wz_library_desc){.path = "tests"}, &library),
          WZ_ERROR_NOT_FOUND, "cannot read tests: Is a directory");
    FAILS(wz_library_create(device,
                            &(wz_library_desc){.path = write_file("wide.metal", "\xff\xfek\0", 4)},
                            &library),
          WZ_ERROR_INVALID, "UTF-16");
    FAILS(wz_library_create(
              device, &(wz_library_desc){.path = write_file("a.metallib", "MTLB\0", 5)}, &library),
          WZ_ERROR_INVALID, "is a .metallib");
    FAILS(wz_library_create(device, &(wz_library_desc){.path = write_text("a.cl", "")}, &library),
          WZ_ERROR_INVALID, "is OpenCL C");
    FAILS(wz_library_create(
              device, &(wz_library_desc){.path = "/proc/self/cwd/tests/kernels/library.metal"},
              &library),
          WZ_ERROR_INVALID, "another file");
    assert_null(library);
}
