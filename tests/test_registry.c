// Libraries by name. Names last as long as the device, so each test has its own.
#include "support.h"

#include <sys/stat.h>

static const char *first_kernel_of(const char *name, const char *const *values)
{
    wz_library *library, *again;
    OK(wz_device_library(device, name, values, &library));
    OK(wz_device_library(device, name, values, &again));
    assert_ptr_equal(library, again);
    return wz_library_kernel_name(library, 0);
}

TEST(a_registered_library_is_made_on_first_use)
{
    const wz_library_desc desc = {.source = "kernel void NAME() {}",
                                  .defines = (const char *[]){"NAME=mine", NULL}},
                          broken = {.source = "\nkernel"};
    wz_library *library;
    OK(wz_device_register_library(device, "registered", &desc));
    assert_string_equal(first_kernel_of("registered", NULL), "mine");
    OK(wz_device_register_library(device, "registered", &desc));
    FAILS(wz_device_register_library(device, "registered", &broken), WZ_ERROR_INVALID, "already");
    FAILS(wz_device_register_library(device, "wootz/mine", &desc), WZ_ERROR_INVALID, "Wootz's own");
    OK(wz_device_register_library(device, "broken", &broken));
    FAILS(wz_device_library(device, "broken", NULL, &library), WZ_ERROR_COMPILE, "broken:2:");
}

TEST(a_template_takes_its_values_as_text)
{
    wz_library *library;
    OK(wz_device_register_library(device, "template",
                                  &(wz_library_desc){.source = "kernel void {1}_{0}() {{ {2} }}"}));
    assert_string_equal(first_kernel_of("template", (const char *[]){"a", "bc", "", NULL}), "bc_a");
    assert_string_equal(first_kernel_of("template", (const char *[]){"ab", "c", "", NULL}), "c_ab");
    assert_string_equal(first_kernel_of("template", (const char *[]){"x", "y", "int a{0};", NULL}),
                        "y_x");
    FAILS(wz_device_library(device, "template", (const char *[]){"a", "b", NULL}, &library),
          WZ_ERROR_INVALID, "needs value 2");
    OK(wz_device_register_library(device, "braces",
                                  &(wz_library_desc){.source = "\nkernel void {}() { }"}));
    FAILS(wz_device_library(device, "braces", (const char *[]){"a", NULL}, &library),
          WZ_ERROR_INVALID, "braces:2: in a template, a brace of the source is written twice");
}

TEST(other_names_are_looked_for_along_the_search_path)
{
    wz_library *library;
    mkdir(scratch_path("near"), 0700);
    mkdir(scratch_path("far away"), 0700);
    write_text("near/both.metal", "kernel void near() {}");
    write_text("far away/both.metal", "kernel void far() {}");
    write_text("far away/only.metal", "kernel void only() {}");
    setenv("WOOTZ_LIBRARY_PATH", text_of(":%s::%s", scratch_path("near"), scratch_path("far away")),
           1);
    assert_string_equal(first_kernel_of("both", NULL), "near");
    assert_string_equal(first_kernel_of("only", NULL), "only");
    unsetenv("WOOTZ_LIBRARY_PATH");
    assert_string_equal(first_kernel_of("tests/kernels/arguments", NULL), "apply");
    FAILS(wz_device_library(device, "absent", NULL, &library), WZ_ERROR_NOT_FOUND, "absent.metal");
    FAILS(wz_device_library(device, "wootz/absent", NULL, &library), WZ_ERROR_NOT_FOUND, "ships");
}

DEVICE_TEST(the_bundled_kernels_fill_count_and_accumulate)
{
    enum { COUNT = 100 };
    wz_library *library;
    OK(wz_device_library(device, "wootz/vectors", NULL, &library));
    OK(wz_library_reflect(library));
    wz_buffer *x = buffer_of(NULL, COUNT * sizeof(int)), *y = buffer_of(NULL, COUNT * sizeof(int));
    OK(wz_launch(queue, pipeline_in(library, "arange_int"), wz_threads(COUNT), x, 5, -2));
    OK(wz_launch(queue, pipeline_in(library, "fill_int"), wz_threads(COUNT), y, 7));
    OK(wz_launch(queue, pipeline_in(library, "axpy_int"), wz_threads(COUNT), x, y, 3));
    const int *results = contents_of(y);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(results[i], 3 * (5 - 2 * i) + 7);
}
