#include "support.h"

TEST(devices_are_listed_best_first_with_null_last)
{
    size_t count = wz_device_count();
    assert_true(count >= 2);
    assert_string_equal(wz_device_at(count - 2)->name, "cpu");
    assert_string_equal(wz_device_at(count - 1)->name, "null");
    assert_null(wz_device_at(count));
    for (size_t i = 0; i < count; i++) {
        const wz_device_info *info = wz_device_at(i);
        assert_true(info->simd_width == 32 && info->max_group_threads == 1024 &&
                    info->max_threadgroup_memory >= 32 << 10);
        assert_true(info->compute_units > 0 && info->memory > 0 && *info->description);
    }
}

TEST(the_default_device_is_the_best_unless_the_environment_names_one)
{
    wz_device *chosen, *again;
    OK(wz_device_default(&chosen));
    assert_ptr_equal(wz_device_get_info(chosen), wz_device_at(0));
    setenv("WOOTZ_DEVICE", "cpu:0", true);
    OK(wz_device_default(&chosen));
    OK(wz_device_open("cpu", &again));
    assert_ptr_equal(chosen, again);
    setenv("WOOTZ_DEVICE", "gpu", true);
    wz_status status = wz_device_default(&chosen);
    unsetenv("WOOTZ_DEVICE");
    FAILS(status, WZ_ERROR_NOT_FOUND, "WOOTZ_DEVICE: there is no device \"gpu\"");
}

TEST(an_absent_device_is_an_error_that_lists_the_others)
{
    static const char *const names[] = {"cuda:99", "cpu:1", "cpu:", "cpu:x",
                                        "cpu:-0",  "",      "CPU",  "metal"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        wz_device *absent = NULL;
        FAILS(wz_device_open(names[i], &absent), WZ_ERROR_NOT_FOUND,
              text_of("there is no device \"%s\"", names[i]));
        CONTAINS(wz_last_error(), "cpu, null");
        assert_null(absent);
    }
}
