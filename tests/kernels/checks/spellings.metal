// Ways of writing things that clang alone would not take.
#include "check.h"
#include <simd/simd.h>

struct Shared {
    matrix_float4x4 transform;
    vector_float3 position;
    simd_packed_float2 uv;
    simd::uint2 size;
};

CHECKS(shared_types)
{
    device Shared &shared = ((device Shared *)memory)[id];
    shared.transform = matrix_float4x4(HIDE(2.0f));
    CHECK(sizeof(Shared) == 96);
    CHECK(shared.transform * simd_float4(1, 2, 3, 4) == float4(2, 4, 6, 8));
}

static void accumulate(thread int *__restrict total, device const int *__restrict__ from)
{
    *total += *from;
}

CHECKS(hints_change_nothing)
{
    device int *numbers = (device int *)__builtin_assume_aligned(memory, 16);
    int total = HIDE(3);
    numbers[id] = id;
    __builtin_prefetch(numbers + id);
    accumulate(&total, numbers + id);
    CHECK(total == 3 + id);
}

CHECKS(arguments_in_braces)
{
    float3 v = HIDE(float3(1, 2, 3));
    CHECK(dot(v, {0, 10, 100}) == 320);
    CHECK(cross(v, {0, 0, 1}) == float3(2, -1, 0));
    CHECK(max(v.xy, {0, 5}) == float2(1, 5));
    CHECK(clamp(v, {2, 0, 0}, {9, 9, 2}) == float3(2));
    CHECK(mix(v, {3, 4, 5}, 0.5f) == float3(2, 3, 4));
}

constant uint2 tile = {2, 4};
constant float ratio = 1.5;
constant int rows = int(ratio * 2);

CHECKS(array_lengths_that_fold)
{
    threadgroup int shared[tile.x * tile.y][rows];
    int own[rows];
    CHECK(sizeof shared == 96 && sizeof own == 12);
}

struct Varyings {
    float4 position [[position]];
    float clip [[clip_distance]][2];
};

constexpr sampler smooth(filter::linear, address::repeat);

half4 shade(texture2d<half> picture, float2 at)
{
    return picture.sample(smooth, at + dfdx(at), level(0)) * half(fwidth(at.x));
}

fragment half4 draw(Varyings in [[stage_in]], texture2d<half> picture [[texture(0)]])
{
    return shade(picture, in.position.xy);
}

CHECKS(graphics_code_is_skipped)
{
    CHECK(sizeof(Varyings::clip) == 8);
}
