// kernels.metal, line for line.

kernel void saxpy(global const float *x, global float *y, float a, uint n)
{
    uint i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

kernel void reduction(global const float *x, global float *sums, uint n)
{
    uint i = get_global_id(0), t = get_local_id(0), size = get_local_size(0);
    local float partial[256];
    partial[t] = i < n ? x[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = size / 2; step > 0; step /= 2) {
        if (t < step)
            partial[t] += partial[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        sums[get_group_id(0)] = partial[0];
}

#define TILE 16

kernel void matmul(global const float *a, global const float *b, global float *c, uint n)
{
    uint2 at = (uint2)(get_global_id(0), get_global_id(1)),
          t = (uint2)(get_local_id(0), get_local_id(1));
    local float tile_a[TILE][TILE];
    local float tile_b[TILE][TILE];
    float sum = 0.0f;
    for (uint first = 0; first < n; first += TILE) {
        tile_a[t.y][t.x] = a[at.y * n + first + t.x];
        tile_b[t.y][t.x] = b[(first + t.y) * n + at.x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += tile_a[t.y][k] * tile_b[k][t.x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[at.y * n + at.x] = sum;
}

kernel void mandelbrot(global float *counts, uint n)
{
    uint2 at = (uint2)(get_global_id(0), get_global_id(1));
    float re = 3.0f * at.x / n - 2.0f, im = 3.0f * at.y / n - 1.5f, x = 0.0f, y = 0.0f;
    int count = 0;
    for (; count < 256 && x * x + y * y <= 4.0f; count++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    counts[at.y * n + at.x] = count;
}
