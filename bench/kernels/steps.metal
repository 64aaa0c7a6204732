// The kernels of the dispatch figures. steps.cu is the same, line for line.
#include <metal_stdlib>
using namespace metal;

#define KERNEL(name)                                                                               \
    kernel void name(device const float *a, device const float *b, device float *out,              \
                     constant uint &n, uint i [[thread_position_in_grid]])

KERNEL(increment)
{
    out[i] += n;
}

// About 17 us on an H100.
KERNEL(linger)
{
    float v = out[i];
    for (uint k = 0; k < n; k++)
        v = v * 0.9999f + 1;
    out[i] = v;
}

KERNEL(add)
{
    out[i] = a[i] + b[i];
}

KERNEL(activate)
{
    out[i] = a[i] / (1 + exp(-1.702f * a[i]));
}

KERNEL(normalise)
{
    float sum = 0;
    for (uint k = i % 32; k < n; k += 32)
        sum += a[k] * a[k];
    out[i] = b[i] * a[i] / sqrt(simd_sum(sum) / n + 1e-5f);
}

// A SIMD-group for each row of b.
KERNEL(project)
{
    float sum = 0;
    for (uint k = i % 32; k < n; k += 32)
        sum += a[k] * b[i / 32 * n + k];
    sum = simd_sum(sum);
    if (i % 32 == 0)
        out[i / 32] = sum;
}

// A SIMD-group for each value, weighing the n positions so far.
KERNEL(attend)
{
    float sum = 0, total = 0;
    for (uint k = i % 32; k < n; k += 32) {
        float value = b[i / 32 * 1024 + k], weight = exp(a[i / 32] * value);
        sum += weight * value, total += weight;
    }
    sum = simd_sum(sum) / simd_sum(total);
    if (i % 32 == 0)
        out[i / 32] = sum;
}
