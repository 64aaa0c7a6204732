#include "support.h"

#include <math.h>

static uint16_t narrowed(wz_scalar type, double value)
{
    uint16_t bits;
    OK(wz_convert(type, &bits, WZ_DOUBLE, &value, 1));
    return bits;
}

TEST(every_half_and_bfloat_converts_exactly_and_ties_go_to_even)
{
    for (wz_scalar type = WZ_HALF; type <= WZ_BFLOAT; type++) {
        uint16_t infinity = narrowed(type, INFINITY);
        assert_int_equal(infinity, type == WZ_HALF ? 0x7c00 : 0x7f80);
        for (uint16_t bits = 0; bits + 1 < infinity; bits++) {
            double pair[2];
            OK(wz_convert(WZ_DOUBLE, pair, type, (uint16_t[]){bits, (uint16_t)(bits + 1)}, 2));
            double middle = (pair[0] + pair[1]) / 2;
            assert_int_equal(narrowed(type, -pair[0]), bits | 0x8000);
            assert_int_equal(narrowed(type, middle), bits + bits % 2);
            assert_int_equal(narrowed(type, nextafter(middle, 0)), bits);
            assert_int_equal(narrowed(type, nextafter(middle, INFINITY)), bits + 1);
        }
        assert_true((narrowed(type, NAN) & 0x7fff) > infinity);
    }
    assert_int_equal(narrowed(WZ_HALF, 1), 0x3c00);
    assert_int_equal(narrowed(WZ_HALF, 0x1p-24), 1);
    assert_int_equal(narrowed(WZ_BFLOAT, 1), 0x3f80);
}

TEST(numbers_that_do_not_fit_are_errors)
{
    int64_t to[2];
    OK(wz_convert(WZ_CHAR, to, WZ_LONG, (int64_t[]){-128, 127}, 2));
    assert_memory_equal(to, ((int8_t[]){-128, 127}), 2);
    OK(wz_convert(WZ_LONG, to, WZ_DOUBLE, &(double){-0x1p63}, 1));
    assert_true(to[0] == INT64_MIN);
    FAILS(wz_convert(WZ_CHAR, to, WZ_SHORT, (int16_t[]){1, 128}, 2), WZ_ERROR_INVALID,
          "128 (element 1) is out of range for char");
    FAILS(wz_convert(WZ_UINT, to, WZ_INT, &(int){-1}, 1), WZ_ERROR_INVALID,
          "-1 is out of range for uint");
    FAILS(wz_convert(WZ_LONG, to, WZ_ULONG, &(uint64_t){UINT64_MAX}, 1), WZ_ERROR_INVALID,
          "18446744073709551615 is out");
    FAILS(wz_convert(WZ_LONG, to, WZ_DOUBLE, &(double){0x1p63}, 1), WZ_ERROR_INVALID,
          "out of range");
    FAILS(wz_convert(WZ_INT, to, WZ_DOUBLE, &(double){2.5}, 1), WZ_ERROR_INVALID,
          "2.5 is not a whole number");
    FAILS(wz_convert(WZ_INT, to, WZ_FLOAT, &(float){NAN}, 1), WZ_ERROR_INVALID, "nan");
    FAILS(wz_convert(WZ_BOOL, to, WZ_INT, &(int){2}, 1), WZ_ERROR_INVALID, "out of range for bool");
    FAILS(wz_convert(WZ_HALF, to, WZ_INT, &(int){65520}, 1), WZ_ERROR_INVALID,
          "out of range for half");
    FAILS(wz_convert(WZ_FLOAT, to, WZ_DOUBLE, &(double){1e39}, 1), WZ_ERROR_INVALID,
          "out of range for float");
    FAILS(wz_convert(WZ_NO_SCALAR, to, WZ_INT, to, 1), WZ_ERROR_INVALID, "not a wz_scalar");
}
