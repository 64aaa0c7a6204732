// A kernel for each function and type, such as `sin_float`.
#include <metal_stdlib>
using namespace metal;

#define KERNEL(name, T, ...)                                                                       \
    kernel void name##_##T(device const T *xs, device const T *ys, device T *out,                  \
                           uint i [[thread_position_in_grid]])                                     \
    {                                                                                              \
        T x = xs[i], y = ys[i];                                                                    \
        out[i] = __VA_ARGS__;                                                                      \
    }
#define ONE(name) KERNEL(name, float, name(x)) KERNEL(name, half, name(x))
#define TWO(name) KERNEL(name, float, name(x, y)) KERNEL(name, half, name(x, y))
#define FAST(name) KERNEL(fast_##name, float, fast::name(x))

ONE(acos);
ONE(acosh);
ONE(asin);
ONE(asinh);
ONE(atan);
ONE(atanh);
ONE(cos);
ONE(cosh);
ONE(cospi);
ONE(exp);
ONE(exp2);
ONE(exp10);
ONE(log);
ONE(log2);
ONE(log10);
ONE(rsqrt);
ONE(sin);
ONE(sinh);
ONE(sinpi);
ONE(sqrt);
ONE(tan);
ONE(tanh);
ONE(tanpi);
ONE(round);
ONE(rint);
ONE(floor);
TWO(atan2);
TWO(divide);
TWO(fmod);
TWO(pow);
TWO(powr);
TWO(fdim);
FAST(exp);
FAST(exp2);
FAST(log);
FAST(log2);
FAST(sin);
FAST(cos);
FAST(rsqrt);
FAST(sqrt);
