// Scalar types, and numbers that take whichever of them a kernel declares.
#ifndef WOOTZ_NUMBER_H
#define WOOTZ_NUMBER_H

#include <wootz/status.h>

typedef enum wz_scalar {
    WZ_NO_SCALAR = 0,
    WZ_BOOL,
    WZ_CHAR,
    WZ_UCHAR,
    WZ_SHORT,
    WZ_USHORT,
    WZ_INT,
    WZ_UINT,
    WZ_LONG,
    WZ_ULONG,
    WZ_HALF,
    WZ_BFLOAT,
    WZ_FLOAT,
    WZ_DOUBLE,
} wz_scalar;

// Metal's name, and the size in bytes. NULL and zero for what is no scalar type.
WZ_API const char *wz_scalar_name(wz_scalar type);
WZ_API size_t wz_scalar_size(wz_scalar type);

// Converts `count` values between arrays that do not overlap. Floats round to nearest. A value
// that overflows, or a fraction given to an integer, is an error, and `to` is then undefined.
WZ_CHECKED wz_status wz_convert(wz_scalar to_type, void *to, wz_scalar from_type, const void *from,
                                size_t count);

// It is converted by the rules of wz_convert when it is used.
typedef struct wz_number {
    wz_scalar type; // WZ_LONG, WZ_ULONG or WZ_DOUBLE; zero for no number
    union {
        int64_t integer;
        uint64_t natural;
        double real;
    } as;
} wz_number;

static inline wz_number wz_integer(int64_t value)
{
    wz_number number = {WZ_LONG, {value}};
    return number;
}

static inline wz_number wz_natural(uint64_t value)
{
    wz_number number = {WZ_ULONG, {0}};
    number.as.natural = value;
    return number;
}

static inline wz_number wz_real(double value)
{
    wz_number number = {WZ_DOUBLE, {0}};
    number.as.real = value;
    return number;
}

#endif
