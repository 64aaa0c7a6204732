// wootz/vectors: kernels on one-dimensional arrays, each for float, half, bfloat, int and uint, as
// in `fill_half`. Dispatch one thread for each element.
#include <metal_stdlib>
using namespace metal;

template <class T>
kernel void fill(device T *out, constant T &value, uint i [[thread_position_in_grid]])
{
    out[i] = value;
}

template <class T>
kernel void arange(device T *out, constant T &start, constant T &step,
                   uint i [[thread_position_in_grid]])
{
    using Wide = conditional_t<is_integral_v<T>, uint, float>;
    out[i] = T(Wide(start) + Wide(step) * Wide(i));
}

// y = a * x + y
template <class T>
kernel void axpy(device const T *x, device T *y, constant T &a, uint i [[thread_position_in_grid]])
{
    using Wide = conditional_t<is_integral_v<T>, uint, float>;
    y[i] = T(Wide(a) * Wide(x[i]) + Wide(y[i]));
}

#define INSTANTIATE(name, T) template [[host_name(#name "_" #T)]] kernel decltype(name<T>) name<T>
#define FOR_EACH_TYPE(name)                                                                        \
    INSTANTIATE(name, float);                                                                      \
    INSTANTIATE(name, half);                                                                       \
    INSTANTIATE(name, bfloat);                                                                     \
    INSTANTIATE(name, int);                                                                        \
    INSTANTIATE(name, uint)

FOR_EACH_TYPE(fill);
FOR_EACH_TYPE(arange);
FOR_EACH_TYPE(axpy);
