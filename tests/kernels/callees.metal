// Functions that are linked into the kernels of callers.metal.
using namespace metal;

constant float slope [[function_constant(0)]];

struct Range {
    float low, high;
};

[[visible]] float square(float x)
{
    return x * x;
}

[[visible]] float scaled(float x)
{
    return slope * x;
}

[[visible]] float wave(float x)
{
    return sinpi(x / 2);
}

[[visible]] float across_lanes(float x)
{
    return simd_sum(x);
}

[[visible]] int whole(int x)
{
    return x + 1;
}

[[visible]] Range widen(Range r, float3 by, thread float &middle)
{
    middle = (r.low + r.high) / 2;
    return {r.low - by.x, r.high + by.z};
}

[[stitchable]] float subtract(float a, float b)
{
    return a - b;
}

[[stitchable]] float load(device const float *from, uint i)
{
    return from[i];
}

[[stitchable]] void store(device float *to, uint i, float value)
{
    to[i] = value;
}
