// Conversions between scalar types.
#include "base/bytes.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <wootz/number.h>

static const struct scalar {
    const char *name;
    unsigned size;
    int64_t least;     // of an integer
    uint64_t greatest; // zero for a floating-point type
    int digits;        // of a floating-point type's significand
} scalars[] = {
    [WZ_BOOL] = {"bool", 1, 0, 1},
    [WZ_CHAR] = {"char", 1, INT8_MIN, INT8_MAX},
    [WZ_UCHAR] = {"uchar", 1, 0, UINT8_MAX},
    [WZ_SHORT] = {"short", 2, INT16_MIN, INT16_MAX},
    [WZ_USHORT] = {"ushort", 2, 0, UINT16_MAX},
    [WZ_INT] = {"int", 4, INT32_MIN, INT32_MAX},
    [WZ_UINT] = {"uint", 4, 0, UINT32_MAX},
    [WZ_LONG] = {"long", 8, INT64_MIN, INT64_MAX},
    [WZ_ULONG] = {"ulong", 8, 0, UINT64_MAX},
    [WZ_HALF] = {"half", 2, .digits = 11},
    [WZ_BFLOAT] = {"bfloat", 2, .digits = 8},
    [WZ_FLOAT] = {"float", 4, .digits = 24},
    [WZ_DOUBLE] = {"double", 8, .digits = 53},
};

const char *wz_scalar_name(wz_scalar type)
{
    return (size_t)type < COUNT_OF(scalars) ? scalars[type].name : NULL;
}

size_t wz_scalar_size(wz_scalar type)
{
    return wz_scalar_name(type) ? scalars[type].size : 0;
}

// Half and bfloat differ only in how they share 15 bits between exponent and significand.
static double widen(uint16_t bits, int digits)
{
    int bias = (1 << (15 - digits)) - 1, exponent = (bits & 0x7fff) >> (digits - 1);
    int significand = bits & ((1 << (digits - 1)) - 1);
    double size = exponent == 2 * bias + 1 ? (significand ? NAN : INFINITY)
                  : exponent
                      ? ldexp(significand + (1 << (digits - 1)), exponent - bias - digits + 1)
                      : ldexp(significand, 2 - bias - digits);
    return bits >> 15 ? -size : size;
}

static uint16_t narrow(double value, int digits)
{
    int bias = (1 << (15 - digits)) - 1, infinity = (2 * bias + 1) << (digits - 1), bits = infinity;
    if (isnan(value)) {
        bits |= 1 << (digits - 2);
    } else if (isfinite(value)) {
        int exponent = value != 0 && ilogb(value) > 1 - bias ? ilogb(value) : 1 - bias;
        // A significand that rounds up to the next power of two carries into the exponent.
        bits = ((exponent + bias - 1) << (digits - 1)) +
               (int)nearbyint(ldexp(fabs(value), digits - 1 - exponent));
        bits = bits < infinity ? bits : infinity;
    }
    return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}

// Little-endian, as are all our devices.
static inline wz_number load(wz_scalar type, const void *from)
{
    const struct scalar *s = &scalars[type];
    union {
        uint64_t bits;
        float single;
        double real;
    } raw = {0};
    s->size == 8   ? memcpy(&raw, from, 8)
    : s->size == 4 ? memcpy(&raw, from, 4)
                   : memcpy(&raw, from, s->size);
    if (s->digits)
        return wz_real(s->size == 8   ? raw.real
                       : s->size == 4 ? (double)raw.single
                                      : widen((uint16_t)raw.bits, s->digits));
    unsigned spare = 64 - 8 * s->size;
    return s->least ? wz_integer((int64_t)(raw.bits << spare) >> spare)
                    : wz_natural(type == WZ_BOOL ? raw.bits != 0 : raw.bits);
}

static inline bool store_real(const struct scalar *s, wz_number n, void *to)
{
    double value = n.type == WZ_DOUBLE ? n.as.real
                   : n.type == WZ_LONG ? (double)n.as.integer
                                       : (double)n.as.natural,
           stored = value;
    if (s->size == 8) {
        memcpy(to, &value, 8);
    } else if (s->size == 4) {
        float single = n.type == WZ_DOUBLE ? (float)value
                       : n.type == WZ_LONG ? (float)n.as.integer
                                           : (float)n.as.natural;
        memcpy(to, &single, 4);
        stored = (double)single;
    } else {
        uint16_t bits = narrow(value, s->digits);
        memcpy(to, &bits, 2);
        stored = widen(bits, s->digits);
    }
    return isfinite(stored) || !isfinite(value);
}

static inline bool store_integer(const struct scalar *s, wz_number n, void *to)
{
    if (n.type == WZ_DOUBLE) {
        if (!(n.as.real >= -0x1p63 && n.as.real < 0x1p64) || n.as.real != trunc(n.as.real))
            return false;
        n = n.as.real < 0 ? wz_integer((int64_t)n.as.real) : wz_natural((uint64_t)n.as.real);
    }
    s->size == 4 ? memcpy(to, &n.as, 4) : memcpy(to, &n.as, s->size);
    return n.type == WZ_LONG && n.as.integer < 0 ? n.as.integer >= s->least
                                                 : n.as.natural <= s->greatest;
}

static wz_status does_not_fit(wz_number n, const struct scalar *s, size_t index, size_t count)
{
    char value[32], place[48] = "";
    if (n.type == WZ_DOUBLE)
        snprintf(value, sizeof value, "%.15g", n.as.real);
    else
        snprintf(value, sizeof value, n.type == WZ_LONG ? "%lld" : "%llu", (long long)n.as.integer);
    if (count > 1)
        snprintf(place, sizeof place, " (element %zu)", index);
    bool is_fraction = n.type == WZ_DOUBLE && !s->digits && n.as.real != trunc(n.as.real);
    return fail(WZ_ERROR_INVALID,
                is_fraction ? "%s%s is not a whole number, as %s needs"
                            : "%s%s is out of range for %s",
                value, place, s->name);
}

wz_status wz_convert(wz_scalar to_type, void *to, wz_scalar from_type, const void *from,
                     size_t count)
{
    if (!wz_scalar_name(to_type) || !wz_scalar_name(from_type))
        return fail(WZ_ERROR_INVALID, "%d is not a wz_scalar",
                    wz_scalar_name(to_type) ? from_type : to_type);
    if (!count)
        return WZ_OK;
    REQUIRE(to);
    REQUIRE(from);
    const struct scalar *s = &scalars[to_type];
    if (to_type == from_type) {
        memcpy(to, from, count * s->size);
        return WZ_OK;
    }
    for (size_t i = 0; i < count; i++) {
        wz_number n = load(from_type, (const char *)from + i * scalars[from_type].size);
        void *place = (char *)to + i * s->size;
        if (!(s->digits ? store_real(s, n, place) : store_integer(s, n, place)))
            return does_not_fit(n, s, i, count);
    }
    return WZ_OK;
}
