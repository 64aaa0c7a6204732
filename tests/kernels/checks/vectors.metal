#include "check.h"

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && sizeof(half3) == 8 &&
                  sizeof(bool4) == 4,
              "");
static_assert(sizeof(packed_float3) == 12 && alignof(packed_float4) == 4 && alignof(uchar2) == 2,
              "");
static_assert(sizeof(float3x3) == 48 && sizeof(half2x4) == 16 && vec_elements<long3>::value == 3,
              "");
static_assert(is_same_v<decltype(half4() * 2.0f), half4> && is_same_v<decltype(int2() < 1), bool2>,
              "");
static_assert(is_same_v<decltype(uchar4() + uchar4()), uchar4> && !is_convertible_v<int4, float4>,
              "");

constant float4 table[2] = {float4(1, 2, 3, 4), {5, 6}};
constexpr constant int2 corner = int2(3, 4) * 2;
static_assert(corner.y == 8 && corner[1] == 8 && corner.yx.x == 8, "");

CHECKS(construction)
{
    float one = HIDE(1.0f);
    float2 pair = float2(one, 2);
    float4 splat = one, braces = {one}, empty = {};
    CHECK(splat == float4(1, 1, 1, 1) && braces == float4(1, 0, 0, 0) && empty == 0);
    CHECK(float4(pair, 3, 4) == float4(1, pair.y, 3u, 4.0h) &&
          float4(0, pair, 3) == float4(0, 1, 2, 3));
    CHECK(float4(pair, pair) == float4(float3(pair, 1), 2) && float4{pair, 3, 4} == table[zero]);
    CHECK(float4(HIDE(int4(1, -2, 3, 4))) == float4(1, -2, 3, 4) &&
          table[1 + zero] == float4(5, 6, 0, 0));
    CHECK(bool2(HIDE(float2(0, 0.5))) == bool2(false, true) && int2(pair > 1) == int2(0, 1));
}

CHECKS(swizzles)
{
    float4 v = HIDE(float4(1, 2, 3, 4));
    CHECK(v.wzyx == float4(4, 3, 2, 1) && v.rrga == float4(1, 1, 2, 4) &&
          v.xy.yxxy == float4(2, 1, 1, 2));
    v.zx = v.xz;
    CHECK(v == float4(3, 2, 1, 4));
    v.gb += float2(10, 20);
    v.a++;
    CHECK(v == float4(3, 12, 21, 5));
    v.wzy.xy = 0;
    v.xyz[1] = 7;
    v.yx.y = 9;
    CHECK(v == float4(9, 7, 0, 0));
    v[lane % 4] = -1;
    CHECK(v[lane % 4] == -1 && v[(lane + 1) % 4] != -1);
}

CHECKS(operators)
{
    int4 a = HIDE(int4(7, -7, 8, 0)), b = HIDE(int4(2, 2, -3, 5));
    CHECK(a + b == int4(9, -5, 5, 5) && a - 1 == int4(6, -8, 7, -1) && 2 * a == a + a &&
          -a == 0 - a);
    CHECK(a / b == int4(3, -3, -2, 0) && a % b == int4(1, -1, 2, 0) && (a & 3) == int4(3, 1, 0, 0));
    CHECK((a >> 1) == int4(3, -4, 4, 0) && (1 << uint4(b & 3)) == uint4(4, 4, 2, 2) &&
          ~a == -a - 1);
    CHECK((a > b) == bool4(1, 0, 1, 0) && !(a > b) == (a <= b) &&
          (a > 0 && b > 0) == bool4(1, 0, 0, 0));
    CHECK(any(a == 8) && !all(a == 8) && !any(a == 9));
    CHECK(select(a, b, a < b) == int4(7, 2, 8, 5));
    int4 before = a++;
    a *= 2;
    CHECK(a == 2 * before + 2);
    CHECK(HIDE(uchar2(200, 3)) + uchar2(100, 1) == uchar2(44, 4));
}

CHECKS(bit_casts)
{
    CHECK(as_type<uint>(HIDE(uchar4(1, 2, 3, 4))) == 0x04030201 &&
          as_type<float>(HIDE(0x3f800000)) == 1);
    CHECK(as_type<half2>(HIDE(0x40003c00u)) == half2(1, 2) &&
          as_type<uint2>(HIDE(0x200000001ul)) == uint2(1, 2));
    CHECK(as_type<ushort4>(HIDE(uint2(0x20001, 0x40003))) == ushort4(1, 2, 3, 4));
    CHECK(as_type<int3>(HIDE(float3(0, 1, -0.0))) == int3(0, 0x3f800000, INT_MIN));
}

CHECKS(packed_vectors)
{
    device packed_float3 *points = (device packed_float3 *)memory;
    points[id] = float3(id, id + 0.25f, id + 0.5f);
    points[id] += packed_float3(1);
    threadgroup_barrier(mem_flags::mem_device);
    device float *scalars = (device float *)memory;
    CHECK(scalars[3 * id + 2] == id + 1.5f && points[id ^ 1].y == (id ^ 1) + 1.25f);
    float3 unpacked = points[id];
    CHECK(unpacked - id == float3(1, 1.25, 1.5));
    CHECK(points[id].zx == unpacked.zx);
}

CHECKS(geometry)
{
    float3 x = HIDE(float3(1, 0, 0)), y = HIDE(float3(0, 1, 0)), v = HIDE(float3(2, 3, 6));
    CHECK(cross(x, y) == float3(0, 0, 1));
    CHECK(dot(v, v) == 49 && length(v) == 7 && distance_squared(x, y) == 2 &&
          dot(half2(2), half2(3)) == 12);
    NEAR(normalize(v), v / 7);
    NEAR(fast::length(v), 7);
    CHECK(reflect(v, x) == float3(-2, 3, 6) && faceforward(x, v, y) == -x &&
          refract(-y, y, 0.5f) == -y);
}

CHECKS(matrices)
{
    float2x3 m = float2x3(HIDE(float3(1, 2, 3)), float3(4, 5, 6));
    CHECK(m * float2(1, 10) == float3(41, 52, 63) && transpose(m)[2].y == 6 && m[1][0] == 4);
    CHECK(float3(1, 10, 100) * m == float2(321, 654));
    float2x2 square = transpose(m) * m;
    CHECK(square[0] == float2(14, 32) && square[1] == float2(32, 77) && determinant(square) == 54);
    float4x4 big(HIDE(2.0f));
    big[3].x = 5;
    big[0][3] = 1;
    CHECK(big[1] == float4(0, 2, 0, 0) && determinant(big) == -4 && (big + big * 2.0f)[3].x == 15);
    CHECK(half2x2(float2x2(1, 2, 3, HIDE(4)))[1] == half2(3, 4));
}

CHECKS(packing)
{
    CHECK(pack_float_to_unorm4x8(HIDE(float4(0, 0.5, 2, NAN))) == 0x00ff8000);
    CHECK(pack_float_to_snorm2x16(HIDE(float2(-1, 1))) == 0x7fff8001 &&
          pack_half_to_unorm565(half3(1, 0, 0)) == 31);
    CHECK(unpack_snorm4x8_to_float(HIDE(0x807f0081u)) == float4(-1, 0, 1, -1));
    CHECK(unpack_unorm10a2_to_float(HIDE(0xc00003ffu)) == float4(1, 0, 0, 1));
    uint colour = HIDE(0x80402000u + 0x01010101u * lane);
    CHECK(pack_float_to_srgb_unorm4x8(unpack_unorm4x8_srgb_to_float(colour)) == colour);
}
