// Draws a Julia set, gives it a glow, and sets its exposure from its mean brightness.
#include <metal_stdlib>
using namespace metal;

kernel void draw(device half4 *picture, constant float2 &seed, uint2 at [[thread_position_in_grid]],
                 uint2 size [[threads_per_grid]])
{
    float2 z = (2 * float2(at) - float2(size)) / size.y * 1.05;
    int count = 0;
    for (; count < 400 && length_squared(z) < 256; count++)
        z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + seed;
    float depth = count < 400 ? max(count - log2(log2(length_squared(z))) + 3, 0.0) / 400 : 0;
    float3 colour = depth * (0.55 + 0.45 * cos(float3(3.4, 2.9, 2.0) + 9 * sqrt(depth)));
    picture[at.y * size.x + at.x] = half4(half3(colour), 1);
}

constant constexpr int TILE = 16, RADIUS = 4, SPAN = TILE + 2 * RADIUS;

// Each group loads its tile and a border once, into threadgroup memory. Each SIMD-group adds up its
// brightness, so that there is one atomic for 32 pixels.
kernel void glow(device const half4 *picture, device half4 *glowing,
                 device atomic_float &brightness, uint2 at [[thread_position_in_grid]],
                 uint2 size [[threads_per_grid]], uint2 local [[thread_position_in_threadgroup]],
                 uint2 group_size [[threads_per_threadgroup]])
{
    threadgroup float4 tile[SPAN][SPAN];
    for (uint y = local.y; y < SPAN; y += group_size.y) {
        for (uint x = local.x; x < SPAN; x += group_size.x) {
            int2 from = clamp(int2(at - local + uint2(x, y)) - RADIUS, 0, int2(size) - 1);
            tile[y][x] = float4(picture[from.y * size.x + from.x]);
        }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    float4 halo = 0;
    for (int y = -RADIUS; y <= RADIUS; y++)
        for (int x = -RADIUS; x <= RADIUS; x++)
            halo += tile[local.y + RADIUS + y][local.x + RADIUS + x] * (0.06 / (1 + x * x + y * y));
    float4 colour = tile[local.y + RADIUS][local.x + RADIUS] + halo;
    glowing[at.y * size.x + at.x] = half4(colour);

    float total = simd_sum(dot(colour.rgb, float3(0.2126, 0.7152, 0.0722)));
    if (simd_is_first())
        atomic_fetch_add_explicit(&brightness, total / (size.x * size.y), memory_order_relaxed);
}

kernel void expose(device const half4 *glowing, constant float &brightness, device uchar4 *pixels,
                   uint i [[thread_position_in_grid]])
{
    float3 colour = float3(glowing[i].rgb) * (0.2 / brightness);
    pixels[i] = uchar4(uchar3(255 * sqrt(colour / (1 + colour))), 255);
}
