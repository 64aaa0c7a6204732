// The benchmark's kernels. kernels.cl and kernels.cu are the same, line for line.
#include <metal_stdlib>
using namespace metal;

kernel void saxpy(device const float *x, device float *y, constant float &a, constant uint &n,
                  uint i [[thread_position_in_grid]])
{
    if (i < n)
        y[i] = a * x[i] + y[i];
}

kernel void reduction(device const float *x, device float *sums, constant uint &n,
                      uint i [[thread_position_in_grid]], uint t [[thread_position_in_threadgroup]],
                      uint size [[threads_per_threadgroup]],
                      uint group [[threadgroup_position_in_grid]])
{
    threadgroup float partial[256];
    partial[t] = i < n ? x[i] : 0.0f;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint step = size / 2; step > 0; step /= 2) {
        if (t < step)
            partial[t] += partial[t + step];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    if (t == 0)
        sums[group] = partial[0];
}

#define TILE 16

kernel void matmul(device const float *a, device const float *b, device float *c, constant uint &n,
                   uint2 at [[thread_position_in_grid]], uint2 t [[thread_position_in_threadgroup]])
{
    threadgroup float tile_a[TILE][TILE];
    threadgroup float tile_b[TILE][TILE];
    float sum = 0.0f;
    for (uint first = 0; first < n; first += TILE) {
        tile_a[t.y][t.x] = a[at.y * n + first + t.x];
        tile_b[t.y][t.x] = b[(first + t.y) * n + at.x];
        threadgroup_barrier(mem_flags::mem_threadgroup);
        for (int k = 0; k < TILE; k++)
            sum += tile_a[t.y][k] * tile_b[k][t.x];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    c[at.y * n + at.x] = sum;
}

kernel void mandelbrot(device float *counts, constant uint &n, uint2 at [[thread_position_in_grid]])
{
    float re = 3.0f * at.x / n - 2.0f, im = 3.0f * at.y / n - 1.5f, x = 0.0f, y = 0.0f;
    int count = 0;
    for (; count < 256 && x * x + y * y <= 4.0f; count++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    counts[at.y * n + at.x] = count;
}
