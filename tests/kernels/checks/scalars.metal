#include "check.h"

static_assert(is_same_v<decltype(1.0), float> && is_same_v<decltype(1e3), float>, "");
static_assert(is_same_v<decltype(.5h), half> && is_same_v<decltype(0x1p3H), half>, "");
static_assert(is_same_v<decltype(1.5bf), bfloat> && is_same_v<decltype(1.0L), double>, "");
static_assert(is_same_v<decltype(0x1e), int> && sizeof(long) == 8 && char(-1) < 0, "");
static_assert(numeric_limits<half>::max() == 65504 && numeric_limits<bfloat>::epsilon() == 0x1p-7f,
              "");
static_assert(numeric_limits<float>::min() == FLT_MIN &&
                  numeric_limits<float>::lowest() == -FLT_MAX,
              "");
static_assert(numeric_limits<short>::min() == -32768 && numeric_limits<ulong>::max() == ~0ul, "");
static_assert(numeric_limits<float>::max_exponent10 == 38 && numeric_limits<half>::digits == 11,
              "");

CHECKS(float_to_integer_saturates)
{
    CHECK(int(HIDE(3e9f)) == INT_MAX && int(HIDE(-3e9f)) == INT_MIN && int(HIDE(NAN)) == 0);
    CHECK(uint(HIDE(5e9f)) == UINT_MAX && uint(HIDE(-1.5f)) == 0 && uint(HIDE(NAN)) == 0);
    CHECK(uint(HIDE(4294967040.0f)) == 4294967040u && int(HIDE(-2.9f)) == -2);
    CHECK(uchar(HIDE(300.0f)) == 255 && char(HIDE(-300.0f)) == -128 && uchar(HIDE(NAN)) == 0);
    CHECK(short(HIDE(INFINITY)) == 32767 && ushort(HIDE(-INFINITY)) == 0 && short(HIDE(NAN)) == 0);
    CHECK(long(HIDE(1e30f)) == LONG_MAX && long(HIDE(-1e30f)) == LONG_MIN && long(HIDE(NAN)) == 0);
    CHECK(ulong(HIDE(1e30f)) == ULONG_MAX && ulong(HIDE(0x1p63f)) == 1ul << 63 &&
          ulong(HIDE(NAN)) == 0);
    CHECK(char(HIDE(200.0h)) == 127 && int(HIDE(half(NAN))) == 0 &&
          int(HIDE(half(INFINITY))) == INT_MAX);
    CHECK(int(HIDE(1e20bf)) == INT_MAX && uint(HIDE(-2.0bf)) == 0 && int(HIDE(bfloat(NAN))) == 0);
    CHECK(int4(HIDE(float4(1.9, -1.9, 1e20, NAN))) == int4(1, -1, INT_MAX, 0));
    CHECK(int(3e9f) == INT_MAX && uint(-1.0f) == 0);
}

CHECKS(division_never_traps)
{
    device long *sink = (device long *)memory + 8 * id;
    sink[0] = HIDE(7) / HIDE(0) + HIDE(7) % HIDE(0) + HIDE(7u) / HIDE(0u);
    sink[1] = HIDE(INT_MIN) / HIDE(-1) + HIDE(INT_MIN) % HIDE(-1);
    sink[2] = HIDE(LONG_MIN) / HIDE(-1l) + HIDE(7ul) % HIDE(0ul);
    if (lane % 2)
        CHECK(HIDE(12l) / long(lane % 2) == 12 && HIDE(12) / int(lane % 2) == 12);
    CHECK(HIDE(-7) / HIDE(3) == -2 && HIDE(-7) % HIDE(3) == -1 && HIDE(7) % HIDE(-3) == 1);
    CHECK(HIDE(UINT_MAX) / HIDE(3u) == 0x55555555u && HIDE(UINT_MAX - 1) / HIDE(UINT_MAX) == 0);
    CHECK(HIDE(INT_MAX) / HIDE(1) == INT_MAX && HIDE(INT_MIN) / HIDE(2) == -(1 << 30));
    CHECK(HIDE(ULONG_MAX) / HIDE(10ul) == 1844674407370955161ul);
}

CHECKS(shift_counts_wrap)
{
    CHECK(HIDE(1u) << HIDE(33) == 2 && HIDE(-8) >> HIDE(34) == -2 && HIDE(1ul) << HIDE(65) == 2);
    CHECK((HIDE(uchar2(1, 128)) << HIDE(9)) == uchar2(2, 0));
}

CHECKS(half_rounds_at_every_step)
{
    CHECK(HIDE(2048.0h) + HIDE(1.0h) + HIDE(1.0h) == 2048.0h);
    CHECK(half(HIDE(2049.0f)) == 2048.0h && half(HIDE(2051.0f)) == 2052.0h &&
          isinf(half(HIDE(65520.0f))));
    CHECK(HIDE(1.0h) / HIDE(3.0h) == half(1.0f / 3) && half(HIDE(70000)) == half(INFINITY));
    CHECK(as_type<ushort>(HIDE(as_type<half>(ushort(1))) * HIDE(2.0h)) == 2);
    CHECK(float(HIDE(as_type<half>(ushort(1)))) == 0x1p-24f &&
          as_type<ushort>(half(HIDE(0x1p-23f))) == 2);
}

CHECKS(bfloat_rounds_to_even)
{
    CHECK(bfloat(HIDE(257.0f)) == 256.0bf && bfloat(HIDE(259.0f)) == 260.0bf);
    CHECK(HIDE(256.0bf) + HIDE(1.0bf) == 256.0bf && HIDE(1.5bf) * HIDE(-2.0bf) == -3.0bf);
    CHECK(isnan(float(bfloat(HIDE(as_type<float>(0x7fffffffu))))) &&
          isinf(float(bfloat(HIDE(FLT_MAX)))));
    CHECK(as_type<ushort>(bfloat(HIDE(0x1p-130f))) == 8 && -HIDE(2.0bf) < HIDE(1.0bf));
    CHECK(bfloat(HIDE(3)) / HIDE(2.0bf) == 1.5bf && bfloat4(HIDE(half4(1, 2, 3, 4))).w == 4.0bf);
}

template <class To, class From> To converted(From value)
{
    return To(value);
}

CHECKS(half_and_bfloat_convert)
{
    half h = HIDE(1.5h);
    CHECK(bfloat(h) == 1.5bf && (bfloat)h == 1.5bf && static_cast<half>(bfloat(h)) == h);
    CHECK(converted<bfloat>(h) == 1.5bf && converted<long>(HIDE(LONG_MAX)) == LONG_MAX);
}

CHECKS(safe_maths_keeps_special_values)
{
    float nan = HIDE(NAN), infinity = HIDE(INFINITY);
    CHECK(nan != nan && isnan(infinity - infinity) && isnan(infinity * HIDE(0.0f)));
    CHECK(signbit(HIDE(-0.0f) * HIDE(1.0f)) && !signbit(HIDE(-0.0f) + 0.0f));
    CHECK(HIDE(0x1p-140f) * HIDE(2.0f) == 0x1p-139f && HIDE(1.0f) / HIDE(3.0f) == 0x1.555556p-2f);
    CHECK(tanh(HIDE(50.0f)) == 1 && fast::tanh(HIDE(50.0f)) == 1 && tanh(HIDE(-12.0h)) == -1);
    float x = HIDE(10.5f + lane * 0.16f);
    CHECK(0.5f * x * (1 + tanh(0.7978845608f * (x + 0.044715f * x * x * x))) == x);
}

CHECKS(products_fuse_only_within_an_expression)
{
    float a = HIDE(1 + 0x1p-12f), product = a * a;
    CHECK(a * a - HIDE(1 + 0x1p-11f) == 0x1p-24f);
    CHECK(product - HIDE(1 + 0x1p-11f) == 0);
    CHECK(HIDE(float2(a)) * HIDE(float2(a)) - HIDE(1 + 0x1p-11f) == 0x1p-24f);
}

CHECKS(double_is_an_extension)
{
#if __HAVE_DOUBLE__
    CHECK(HIDE(1.0L) + HIDE(0x1p-40L) != 1 && abs(sqrt(HIDE(2.0L)) - 1.4142135623730951L) == 0);
    CHECK(abs(exp(HIDE(1.0L)) - 2.718281828459045L) < 1e-15L && half(HIDE(0.5L)) == 0.5h);
#endif
}

CHECKS(integer_functions)
{
    CHECK(abs(HIDE(-3)) == 3 && absdiff(HIDE(INT_MIN), HIDE(INT_MAX)) == UINT_MAX);
    CHECK(clz(HIDE(1u)) == 31 && clz(HIDE(ushort(0))) == 16 && ctz(HIDE(8ul)) == 3 &&
          ctz(HIDE(0)) == 32);
    CHECK(popcount(HIDE(char(-1))) == 8 && reverse_bits(HIDE(1u)) == 0x80000000u);
    CHECK(addsat(HIDE(uchar(200)), HIDE(uchar(100))) == 255 &&
          subsat(HIDE(INT_MIN), HIDE(1)) == INT_MIN);
    CHECK(hadd(HIDE(INT_MAX), HIDE(INT_MAX - 1)) == INT_MAX - 1 && rhadd(HIDE(1u), HIDE(2u)) == 2);
    CHECK(mulhi(HIDE(UINT_MAX), HIDE(UINT_MAX)) == UINT_MAX - 1 &&
          mulhi(HIDE(-1l), HIDE(2l)) == -1);
    CHECK(madsat(HIDE(short(300)), HIDE(short(300)), HIDE(short(1))) == 32767 &&
          madhi(HIDE(1 << 30), 8, 1) == 3);
    CHECK(rotate(HIDE(0x80000001u), HIDE(1u)) == 3 && rotate(HIDE(uchar(0x81)), uchar(8)) == 0x81);
    CHECK(extract_bits(HIDE(0xf0), 4, 4) == -1 && extract_bits(HIDE(0xf0u), 4, 4) == 15 &&
          extract_bits(HIDE(1), 0, 0) == 0);
    CHECK(insert_bits(HIDE(0xffffu), 0u, 4, 8) == 0xf00f && insert_bits(HIDE(1u), 7u, 0, 32) == 7);
    CHECK(clamp(HIDE(int3(-5, 2, 9)), 0, 3) == int3(0, 2, 3) && median3(HIDE(3), 9, 5) == 5);
    CHECK(max(HIDE(uint2(1, 9)), 4u) == uint2(4, 9) && min3(HIDE(3), -9, 5) == -9 &&
          mad24(HIDE(3), 4, 5) == 17);
}

CHECKS(rounding_and_common_functions)
{
    CHECK(rint(HIDE(float4(0.5, 1.5, -2.5, 2.6))) == float4(0, 2, -2, 3));
    CHECK(round(HIDE(float4(0.5, 0.49999997, -2.5, 2.4))) == float4(1, 0, -3, 2));
    CHECK(floor(HIDE(-0.5f)) == -1 && ceil(HIDE(0.5h)) == 1 && trunc(HIDE(-1.9f)) == -1);
    CHECK(fract(HIDE(-0.25f)) == 0.75f && fract(HIDE(-0x1p-30f)) < 1 &&
          fmod(HIDE(-7.0f), HIDE(3.0f)) == -1);
    CHECK(fmax(HIDE(NAN), 1.0f) == 1 && min(HIDE(2.0f), HIDE(NAN)) == 2 &&
          fdim(HIDE(1.0f), 3.0f) == 0);
    CHECK(sign(HIDE(float3(-2, 0, NAN))) == float3(-1, 0, 0));
    CHECK(step(0.5f, HIDE(float2(0.4, 0.5))) == float2(0, 1));
    CHECK(mix(HIDE(2.0f), 4.0f, 0.25f) == 2.5f && smoothstep(0.0f, 2.0f, HIDE(1.0f)) == 0.5f &&
          saturate(HIDE(7.0h)) == 1);
    CHECK(nextafter(HIDE(1.0f), 2.0f) == 1 + FLT_EPSILON &&
          nextafter(HIDE(0.0h), -1.0h) == -0x1p-24h);
    int exponent;
    CHECK(frexp(HIDE(0x1.8p-140f), exponent) == 0.75f && exponent == -139);
    CHECK(ldexp(HIDE(0x1.8p-140f), HIDE(240)) == 0x1.8p100f &&
          ldexp(HIDE(1.5f), HIDE(-149)) == 0x1p-148f);
    CHECK(isinf(ldexp(HIDE(1.0f), HIDE(INT_MAX))) && ilogb(HIDE(10.0h)) == 3 &&
          ilogb(HIDE(0.0f)) == FP_ILOGB0);
    float whole, cosine;
    CHECK(modf(HIDE(-2.5f), whole) == -0.5f && whole == -2 && sincos(HIDE(0.0f), cosine) == 0 &&
          cosine == 1);
    CHECK(isnormal(HIDE(float2(1, 0x1p-130))) == bool2(true, false));
    CHECK(select(HIDE(1), 2, true) == 2 && copysign(HIDE(2.0h), -0.0h) == -2);
}

CHECKS(half_intrinsics_need_no_library)
{
    device half *halves = (device half *)memory + 4 * id;
    half a = HIDE(2.5h), b = HIDE(-0.5h);
    halves[0] = fmax(a, b), halves[1] = fmin(a, b), halves[2] = floor(a), halves[3] = round(b);
    CHECK(*(device half4 *)(halves + zero) == half4(2.5, -0.5, 2, -1));
}

float from_above(float x);

float from_below(float x)
{
    if (x >= 12)
        return from_above(x) + 1;
    return x;
}

float from_above(float x)
{
    if (x < 12)
        return from_below(x) * 2;
    return -x;
}

CHECKS(recursion_that_cannot_happen)
{
    CHECK(from_above(HIDE(3.0f)) == 6 && from_below(HIDE(20.0f)) == -19);
}
