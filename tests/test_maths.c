// The maths library against long double, within the bounds of the Metal specification: for half at
// every value, and for float at special values and a sweep over all exponents.
#include "support.h"

#include <float.h>
#include <math.h>

enum { COUNT = 1 << 16 };

typedef long double real;

// Whole turns are taken off exactly, and so are the zeros that multiplying by pi would miss.
static real sinpi_of(real x)
{
    real turn = remainderl(x, 2), folded = fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn;
    return folded == 0 ? copysignl(0, x) : sinl(M_PIl * folded);
}

static real cospi_of(real x)
{
    return sinpi_of(0.5L - fabsl(remainderl(x, 2))) + 0;
}

static real tanpi_of(real x)
{
    return sinpi_of(x) / cospi_of(x);
}

static real rsqrt_of(real x)
{
    return 1 / sqrtl(x);
}

static real quotient(real x, real y)
{
    return x / y;
}

static real powr_of(real x, real y)
{
    bool is_undefined =
        x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return is_undefined ? NAN : powl(fabsl(x), y);
}

// Half a unit in the last place is correct rounding.
static const struct function {
    const char *name;
    double ulps;
    real (*one)(real);
    real (*two)(real, real);
} functions[] = {
    {"acos", 4, acosl},
    {"acosh", 4, acoshl},
    {"asin", 4, asinl},
    {"asinh", 4, asinhl},
    {"atan", 5, atanl},
    {"atanh", 5, atanhl},
    {"cos", 4, cosl},
    {"cosh", 4, coshl},
    {"cospi", 4, cospi_of},
    {"exp", 4, expl},
    {"exp2", 4, exp2l},
    {"exp10", 4, exp10l},
    {"log", 4, logl},
    {"log2", 4, log2l},
    {"log10", 4, log10l},
    {"rsqrt", 0.5, rsqrt_of},
    {"sin", 4, sinl},
    {"sinh", 4, sinhl},
    {"sinpi", 4, sinpi_of},
    {"sqrt", 0.5, sqrtl},
    {"tan", 6, tanl},
    {"tanh", 5, tanhl},
    {"tanpi", 6, tanpi_of},
    {"round", 0, roundl},
    {"rint", 0, rintl},
    {"floor", 0, floorl},
    {"atan2", 6, .two = atan2l},
    {"divide", 0.5, .two = quotient},
    {"fmod", 0, .two = fmodl},
    {"pow", 16, .two = powl},
    {"powr", 16, .two = powr_of},
    {"fdim", 0.5, .two = fdiml},
};

static const float special[] = {0,         1,      2,          3,       0.5f,         1.5f,
                                INFINITY,  NAN,    FLT_MAX,    FLT_MIN, FLT_TRUE_MIN, 88.72283f,
                                88.72284f, 103.9f, 127.99999f, 0x1p24f};

// Every pair of special values, then in turn any bits and numbers of a moderate size.
static float float_input(size_t i, int argument, uint64_t *seed)
{
    size_t count = 2 * COUNT_OF(special), pick = argument ? i / count : i % count;
    if (i < count * count)
        return pick % 2 ? -special[pick / 2] : special[pick / 2];
    uint32_t bits = next_random(seed);
    if (i % 2)
        bits = (bits & 0x807fffff) | (120 + next_random(seed) % 14) << 23;
    float value;
    memcpy(&value, &bits, sizeof value);
    return isnan(value) ? NAN : value;
}

static double error_in_ulps(real found, real expected, wz_scalar type)
{
    int digits = type == WZ_HALF ? 11 : 24, least = type == WZ_HALF ? -14 : -126;
    real overflow = ldexpl(1, 2 - least);
    if (isnan(expected) || isnan(found))
        return isnan(expected) && isnan(found) ? 0 : INFINITY;
    if (expected == 0 && found == 0)
        return signbit(expected) == signbit(found) ? 0 : INFINITY;
    expected = fminl(fmaxl(expected, -overflow), overflow);
    found = fminl(fmaxl(found, -overflow), overflow);
    int exponent = expected == 0 || ilogbl(expected) < least ? least : ilogbl(expected);
    return (double)ldexpl(fabsl(found - expected), digits - 1 - exponent);
}

// Fills values[2] from values[0] and values[1], which are exact in `type`.
static void evaluate(wz_library *library, const char *name, wz_scalar type, float (*values)[COUNT])
{
    size_t size = COUNT * wz_scalar_size(type);
    void *narrow = zeroed(size);
    wz_buffer *buffers[3];
    for (int i = 0; i < 3; i++) {
        OK(wz_convert(type, narrow, WZ_FLOAT, values[i % 2], COUNT));
        buffers[i] = buffer_of(narrow, size);
    }
    OK(wz_launch(queue, pipeline_in(library, text_of("%s_%s", name, wz_scalar_name(type))),
                 wz_threads(COUNT), buffers[0], buffers[1], buffers[2]));
    OK(wz_convert(WZ_FLOAT, values[2], type, contents_of(buffers[2]), COUNT));
}

static void check_functions(wz_scalar type)
{
    wz_library *library = library_of(&(wz_library_desc){.path = "tests/kernels/maths.metal"});
    float (*values)[COUNT] = zeroed(3 * sizeof *values);
    uint64_t seed = 3;
    for (size_t i = 0; i < 2 * (size_t)COUNT; i++) {
        uint16_t bits = (uint16_t)(i < COUNT ? i : next_random(&seed));
        float *value = &values[i / COUNT][i % COUNT];
        *value = float_input(i % COUNT, i >= COUNT, &seed);
        if (type == WZ_HALF)
            OK(wz_convert(WZ_FLOAT, value, WZ_HALF, &bits, 1));
    }
    size_t failures = 0;
    for (const struct function *f = functions; f < functions + COUNT_OF(functions); f++) {
        evaluate(library, f->name, type, values);
        double bound = type == WZ_HALF && f->ulps > 1 ? 1 : f->ulps;
        for (size_t i = 0; i < COUNT; i++) {
            real expected = f->one ? f->one(values[0][i]) : f->two(values[0][i], values[1][i]);
            if (error_in_ulps(values[2][i], expected, type) > bound) {
                print_error("%s(%a, %a) is %a, not %La\n", f->name, values[0][i], values[1][i],
                            values[2][i], expected);
                failures++;
                break;
            }
        }
    }
    assert_int_equal(failures, 0);
}

DEVICE_TEST(float_functions_are_within_their_bounds)
{
    check_functions(WZ_FLOAT);
}

DEVICE_TEST(half_functions_are_within_their_bounds)
{
    check_functions(WZ_HALF);
}

DEVICE_TEST(fast_functions_are_within_their_bounds)
{
    // An error may be `ulps` plus `ulps_per_unit` times the argument, or else `absolute`.
    static const struct {
        const char *name;
        real (*exact)(real);
        float low, high;
        double ulps, ulps_per_unit, absolute;
    } fast[] = {
        {"fast_exp", expl, -80, 80, 3, 2},
        {"fast_exp2", exp2l, -120, 120, 3, 2},
        {"fast_log", logl, 0.5f, 2, 0, 0, 0x1p-21},
        {"fast_log", logl, 2, 1e6f, 3},
        {"fast_log2", log2l, 0.5f, 2, 0, 0, 0x1p-22},
        {"fast_log2", log2l, 2, 1e6f, 2},
        {"fast_sin", sinl, -1e4f, 1e4f, 0, 0, 0x1p-13},
        {"fast_cos", cosl, -1e4f, 1e4f, 0, 0, 0x1p-13},
        {"fast_rsqrt", rsqrt_of, 1e-3f, 1e3f, 2},
        {"fast_sqrt", sqrtl, 0, 1e3f, 3},
    };
    wz_library *library = library_of(&(wz_library_desc){.path = "tests/kernels/maths.metal"});
    float (*values)[COUNT] = zeroed(3 * sizeof *values);
    for (size_t f = 0; f < COUNT_OF(fast); f++) {
        for (size_t i = 0; i < COUNT; i++)
            values[0][i] = fast[f].low + (fast[f].high - fast[f].low) * ((float)i / (COUNT - 1));
        evaluate(library, fast[f].name, WZ_FLOAT, values);
        for (size_t i = 0; i < COUNT; i++) {
            real expected = fast[f].exact(values[0][i]);
            if (!(fabsl(values[2][i] - expected) <= fast[f].absolute) &&
                error_in_ulps(values[2][i], expected, WZ_FLOAT) >
                    fast[f].ulps + floor(fast[f].ulps_per_unit * fabsf(values[0][i])))
                fail_msg("%s(%a) is %a, not %La", fast[f].name, values[0][i], values[2][i],
                         expected);
        }
    }
}
