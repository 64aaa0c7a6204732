#include <metal_stdlib>
using namespace metal;

constant bool scaled [[function_constant(0)]];
constant float scale [[function_constant(1)]];
constant short3 steps [[function_constant(2 + 5)]];
constant bool has_bias [[function_constant(3)]];
constant float factor = scaled ? 2 * scale : 1;
constant bool no_bias = !has_bias;

kernel void apply_factor(device float *out)
{
    *out = factor;
}

kernel void sum_steps(device int *out)
{
    *out = is_function_constant_defined(steps) ? steps.x + steps.y + steps.z : -1;
}

kernel void optional_bias(device float *out [[buffer(0)]],
                          device const float *bias [[buffer(1), function_constant(has_bias)]],
                          constant float &fallback [[buffer(1), function_constant(no_bias)]])
{
    *out = has_bias ? *bias : -fallback;
}

template <class T, int N> [[kernel]] void fill(device T *out, uint i [[thread_position_in_grid]])
{
    out[i] = T(N);
}

#define INSTANTIATE(name, T)                                                                       \
    template [[host_name("fill_" #name)]] [[kernel]] decltype(fill<T, 3>) fill<T, 3>;
INSTANTIATE(float, float);
INSTANTIATE(short, short);
template [[host_name("fill_seven")]] kernel void fill<float, 7>(device float *, uint);
template [[host_name("fill_int")]] kernel void fill<int, 3>(device int *, uint);

namespace blas {
kernel void nothing() {}
} // namespace blas

struct Light {
    packed_float3 direction;
    half4 colour;
    float2x2 basis[2];
};

struct Scene {
    uchar count;
    Light lights[3];
};

kernel void reflected(constant Scene &scene [[buffer(1)]], device atomic_int *hits,
                      device void *raw, threadgroup bfloat2 *tile [[threadgroup(2)]],
                      const device int8_t *unused, ushort2 at [[thread_position_in_grid]])
{
    atomic_fetch_add_explicit(hits, scene.count, memory_order_relaxed);
    *(device int *)raw = at.x;
}

struct Fragment {
    float4 position [[position]];
    float2 uv [[user(locn0)]];
};

vertex Fragment place(uint vertex [[vertex_id]], texture2d<float> heights [[texture(0)]])
{
    return {};
}

fragment half4 shade(Fragment in [[stage_in]])
{
    discard_fragment();
}
