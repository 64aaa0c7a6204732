// A dispatch in one call, with no encoder to keep:
//
//   wz_launch(queue, saxpy, wz_threads(n), x, y, 2.0f);
//
// Arguments follow the kernel's buffer indices, then its threadgroup indices. Each is one of:
//   a wz_buffer *, wz_buffer_at(buffer, offset), or wz_range(buffer, offset, size) as in
//   wz_encoder_set_range a number, which is converted to the scalar type that the kernel declares
//   wz_bytes(pointer, size), or wz_value(variable) for the bytes of a struct or an array
//   wz_threadgroup_memory(size)
#ifndef WOOTZ_LAUNCH_H
#define WOOTZ_LAUNCH_H

#include <wootz/grid.h>
#include <wootz/number.h>

typedef enum wz_argument_kind {
    WZ_ARGUMENT_BUFFER,
    WZ_ARGUMENT_NUMBER,
    WZ_ARGUMENT_BYTES,
    WZ_ARGUMENT_THREADGROUP_MEMORY,
} wz_argument_kind;

typedef struct wz_argument {
    wz_argument_kind kind;
    const void *pointer; // the buffer or the bytes
    size_t size;         // or the offset into a buffer
    wz_number number;    // or the length of a range
} wz_argument;

WZ_CHECKED wz_status wz_launch_arguments(wz_queue *queue, wz_pipeline *pipeline, wz_grid grid,
                                         const wz_argument *arguments, size_t count);

static inline wz_argument wz_argument_of(wz_argument_kind kind, const void *pointer, size_t size)
{
    wz_argument argument = {kind, pointer, size, {WZ_NO_SCALAR, {0}}};
    return argument;
}

static inline wz_argument wz_buffer_at(wz_buffer *buffer, size_t offset)
{
    return wz_argument_of(WZ_ARGUMENT_BUFFER, buffer, offset);
}

static inline wz_argument wz_range(wz_buffer *buffer, size_t offset, size_t size)
{
    wz_argument argument = {WZ_ARGUMENT_BUFFER, buffer, offset, wz_natural(size)};
    return argument;
}

static inline wz_argument wz_bytes(const void *bytes, size_t size)
{
    return wz_argument_of(WZ_ARGUMENT_BYTES, bytes, size);
}

static inline wz_argument wz_threadgroup_memory(size_t size)
{
    return wz_argument_of(WZ_ARGUMENT_THREADGROUP_MEMORY, NULL, size);
}

static inline wz_argument wz_number_argument(wz_number number)
{
    wz_argument argument = {WZ_ARGUMENT_NUMBER, NULL, 0, number};
    return argument;
}

#define wz_value(variable) wz_bytes(&(variable), sizeof(variable))

// The rest is how wz_launch tells its arguments apart: X(type, suffix, the argument made of `x`).
#define WZ_ARGUMENT_TYPES(X)                                                                       \
    X(wz_argument, argument, x)                                                                    \
    X(wz_buffer *, buffer, wz_buffer_at(x, 0))                                                     \
    X(int, int, wz_number_argument(wz_integer(x)))                                                 \
    X(long, long, wz_number_argument(wz_integer(x)))                                               \
    X(long long, long_long, wz_number_argument(wz_integer(x)))                                     \
    X(unsigned, unsigned, wz_number_argument(wz_natural(x)))                                       \
    X(unsigned long, unsigned_long, wz_number_argument(wz_natural(x)))                             \
    X(unsigned long long, unsigned_long_long, wz_number_argument(wz_natural(x)))                   \
    X(float, float, wz_number_argument(wz_real((double)x)))                                        \
    X(double, double, wz_number_argument(wz_real(x)))

#ifdef __cplusplus

#define WZ_OVERLOAD(type, suffix, made)                                                            \
    inline wz_argument wz_to_argument(type x)                                                      \
    {                                                                                              \
        return made;                                                                               \
    }
WZ_ARGUMENT_TYPES(WZ_OVERLOAD)

template <class... Arguments>
__attribute__((warn_unused_result)) wz_status wz_launch(wz_queue *queue, wz_pipeline *pipeline,
                                                        wz_grid grid, Arguments... values)
{
    const wz_argument arguments[] = {wz_to_argument(values)..., wz_argument()};
    return wz_launch_arguments(queue, pipeline, grid, arguments, sizeof...(values));
}

#else

#define WZ_CONVERTER(type, suffix, made)                                                           \
    static inline wz_argument wz_from_##suffix(type x)                                             \
    {                                                                                              \
        return made;                                                                               \
    }
WZ_ARGUMENT_TYPES(WZ_CONVERTER)

// clang-format off
#define WZ_ASSOCIATION(type, suffix, made) type: wz_from_##suffix,
#define WZ_ARGUMENT(x)                                                                             \
    _Generic((x), WZ_ARGUMENT_TYPES(WZ_ASSOCIATION) bool: wz_from_int, char: wz_from_int,          \
             signed char: wz_from_int, unsigned char: wz_from_int, short: wz_from_int,             \
             unsigned short: wz_from_int)(x),

// WZ_EACH_n converts all of its n arguments but the last, which is a placeholder.
#define WZ_EACH_1(end)
#define WZ_EACH_2(x, ...) WZ_ARGUMENT(x)
#define WZ_EACH_3(x, ...) WZ_ARGUMENT(x) WZ_EACH_2(__VA_ARGS__)
#define WZ_EACH_4(x, ...) WZ_ARGUMENT(x) WZ_EACH_3(__VA_ARGS__)
#define WZ_EACH_5(x, ...) WZ_ARGUMENT(x) WZ_EACH_4(__VA_ARGS__)
#define WZ_EACH_6(x, ...) WZ_ARGUMENT(x) WZ_EACH_5(__VA_ARGS__)
#define WZ_EACH_7(x, ...) WZ_ARGUMENT(x) WZ_EACH_6(__VA_ARGS__)
#define WZ_EACH_8(x, ...) WZ_ARGUMENT(x) WZ_EACH_7(__VA_ARGS__)
#define WZ_EACH_9(x, ...) WZ_ARGUMENT(x) WZ_EACH_8(__VA_ARGS__)
#define WZ_EACH_10(x, ...) WZ_ARGUMENT(x) WZ_EACH_9(__VA_ARGS__)
#define WZ_EACH_11(x, ...) WZ_ARGUMENT(x) WZ_EACH_10(__VA_ARGS__)
#define WZ_EACH_12(x, ...) WZ_ARGUMENT(x) WZ_EACH_11(__VA_ARGS__)
#define WZ_EACH_13(x, ...) WZ_ARGUMENT(x) WZ_EACH_12(__VA_ARGS__)
#define WZ_EACH_14(x, ...) WZ_ARGUMENT(x) WZ_EACH_13(__VA_ARGS__)
#define WZ_EACH_15(x, ...) WZ_ARGUMENT(x) WZ_EACH_14(__VA_ARGS__)
#define WZ_EACH_16(x, ...) WZ_ARGUMENT(x) WZ_EACH_15(__VA_ARGS__)
#define WZ_EACH_17(x, ...) WZ_ARGUMENT(x) WZ_EACH_16(__VA_ARGS__)
#define WZ_EACH_18(x, ...) WZ_ARGUMENT(x) WZ_EACH_17(__VA_ARGS__)
#define WZ_EACH_19(x, ...) WZ_ARGUMENT(x) WZ_EACH_18(__VA_ARGS__)
#define WZ_EACH_20(x, ...) WZ_ARGUMENT(x) WZ_EACH_19(__VA_ARGS__)
#define WZ_EACH_21(x, ...) WZ_ARGUMENT(x) WZ_EACH_20(__VA_ARGS__)
#define WZ_EACH_22(x, ...) WZ_ARGUMENT(x) WZ_EACH_21(__VA_ARGS__)
#define WZ_EACH_23(x, ...) WZ_ARGUMENT(x) WZ_EACH_22(__VA_ARGS__)
#define WZ_EACH_24(x, ...) WZ_ARGUMENT(x) WZ_EACH_23(__VA_ARGS__)
#define WZ_EACH_25(x, ...) WZ_ARGUMENT(x) WZ_EACH_24(__VA_ARGS__)
#define WZ_EACH_26(x, ...) WZ_ARGUMENT(x) WZ_EACH_25(__VA_ARGS__)
#define WZ_EACH_27(x, ...) WZ_ARGUMENT(x) WZ_EACH_26(__VA_ARGS__)
#define WZ_EACH_28(x, ...) WZ_ARGUMENT(x) WZ_EACH_27(__VA_ARGS__)
#define WZ_EACH_29(x, ...) WZ_ARGUMENT(x) WZ_EACH_28(__VA_ARGS__)
#define WZ_EACH_30(x, ...) WZ_ARGUMENT(x) WZ_EACH_29(__VA_ARGS__)
#define WZ_EACH_31(x, ...) WZ_ARGUMENT(x) WZ_EACH_30(__VA_ARGS__)
#define WZ_EACH_32(x, ...) WZ_ARGUMENT(x) WZ_EACH_31(__VA_ARGS__)
#define WZ_33RD(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, A, B, C, D, E, F, G, H, I, J, K,   \
                L, M, N, O, P, count, ...) count
#define WZ_COUNT(...)                                                                              \
    WZ_33RD(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15,   \
            14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
// clang-format on

#define WZ_PASTE(a, b) a##b
#define WZ_EACH(count, ...) WZ_PASTE(WZ_EACH_, count)(__VA_ARGS__)
#define WZ_LAUNCH(queue, pipeline, grid, ...)                                                      \
    wz_launch_arguments(                                                                           \
        queue, pipeline, grid,                                                                     \
        (const wz_argument[]){WZ_EACH(WZ_COUNT(__VA_ARGS__), __VA_ARGS__) wz_bytes(NULL, 0)},      \
        WZ_COUNT(__VA_ARGS__) - 1)

// wz_launch(queue, pipeline, grid, arguments...), with up to 31 arguments.
#define wz_launch(...) WZ_LAUNCH(__VA_ARGS__, end)

#endif
#endif
