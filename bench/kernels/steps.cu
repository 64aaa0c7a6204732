#define KERNEL(name) __global__ void name(const float *a, const float *b, float *out, unsigned n)

__device__ float simd_sum(float x)
{
    for (int distance = 16; distance; distance /= 2)
        x += __shfl_xor_sync(~0u, x, distance);
    return x;
}

KERNEL(increment)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] += n;
}

// About 17 us on an H100.
KERNEL(linger)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = out[i];
    for (unsigned k = 0; k < n; k++)
        v = v * 0.9999f + 1;
    out[i] = v;
}

KERNEL(add)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] + b[i];
}

KERNEL(activate)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] / (1 + expf(-1.702f * a[i]));
}

KERNEL(normalise)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (unsigned k = i % 32; k < n; k += 32)
        sum += a[k] * a[k];
    out[i] = b[i] * a[i] / sqrtf(simd_sum(sum) / n + 1e-5f);
}

// A SIMD-group for each row of b.
KERNEL(project)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (unsigned k = i % 32; k < n; k += 32)
        sum += a[k] * b[i / 32 * n + k];
    sum = simd_sum(sum);
    if (i % 32 == 0)
        out[i / 32] = sum;
}

// A SIMD-group for each value, weighing the n positions so far.
KERNEL(attend)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0, total = 0;
    for (unsigned k = i % 32; k < n; k += 32) {
        float value = b[i / 32 * 1024 + k], weight = expf(a[i / 32] * value);
        sum += weight * value, total += weight;
    }
    sum = simd_sum(sum) / simd_sum(total);
    if (i % 32 == 0)
        out[i / 32] = sum;
}
