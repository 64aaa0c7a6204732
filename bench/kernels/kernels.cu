// kernels.metal, line for line.

__global__ void saxpy(const float *x, float *y, float a, uint n)
{
    uint i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

__global__ void reduction(const float *x, float *sums, uint n)
{
    uint i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x, size = blockDim.x;
    __shared__ float partial[256];
    partial[t] = i < n ? x[i] : 0.0f;
    __syncthreads();
    for (uint step = size / 2; step > 0; step /= 2) {
        if (t < step)
            partial[t] += partial[t + step];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

#define TILE 16

__global__ void matmul(const float *a, const float *b, float *c, uint n)
{
    uint2 at = make_uint2(blockIdx.x * blockDim.x + threadIdx.x,
                          blockIdx.y * blockDim.y + threadIdx.y),
          t = make_uint2(threadIdx.x, threadIdx.y);
    __shared__ float tile_a[TILE][TILE];
    __shared__ float tile_b[TILE][TILE];
    float sum = 0.0f;
    for (uint first = 0; first < n; first += TILE) {
        tile_a[t.y][t.x] = a[at.y * n + first + t.x];
        tile_b[t.y][t.x] = b[(first + t.y) * n + at.x];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += tile_a[t.y][k] * tile_b[k][t.x];
        __syncthreads();
    }
    c[at.y * n + at.x] = sum;
}

__global__ void mandelbrot(float *counts, uint n)
{
    uint2 at =
        make_uint2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
    float re = 3.0f * at.x / n - 2.0f, im = 3.0f * at.y / n - 1.5f, x = 0.0f, y = 0.0f;
    int count = 0;
    for (; count < 256 && x * x + y * y <= 4.0f; count++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    counts[at.y * n + at.x] = count;
}
