#include <metal_stdlib>
using namespace metal;

kernel void saxpy(device const float *x, device float *y, constant float &a,
                  uint i [[thread_position_in_grid]])
{
    y[i] += a * x[i];
}

// Each writes 32 numbers for its thread. The first has nothing that shows how lanes are packed.
kernel void positions(device uint *out, uint3 in_grid [[thread_position_in_grid]],
                      ushort3 in_group [[thread_position_in_threadgroup]],
                      uint3 group [[threadgroup_position_in_grid]],
                      uint3 size [[threads_per_threadgroup]], uint3 threads [[threads_per_grid]],
                      uint3 groups [[threadgroups_per_grid]],
                      ushort3 full_size [[dispatch_threads_per_threadgroup]])
{
    device packed_uint3 *own =
        (device packed_uint3 *)(out +
                                32 * ((in_grid.z * threads.y + in_grid.y) * threads.x + in_grid.x));
    uint3 all[] = {in_grid, uint3(in_group), group, size, threads, groups, uint3(full_size)};
    for (int i = 0; i < 7; i++)
        own[i] = all[i];
}

uint3 program_scope_position [[thread_position_in_grid]];

kernel void
lanes(device uint *out, uint3 threads [[threads_per_grid]],
      uint index [[thread_index_in_threadgroup]], ushort lane [[thread_index_in_simdgroup]],
      uint simd [[simdgroup_index_in_threadgroup]], uint simds [[simdgroups_per_threadgroup]],
      uint full_simds [[dispatch_simdgroups_per_threadgroup]],
      uint quad_lane [[thread_index_in_quadgroup]], uint quad [[quadgroup_index_in_threadgroup]],
      uint quads [[quadgroups_per_threadgroup]], uint width [[threads_per_simdgroup]])
{
    uint3 at = program_scope_position;
    uint all[] = {index,
                  lane,
                  simd,
                  simds,
                  full_simds,
                  quad_lane,
                  quad,
                  quads,
                  width,
                  simd_sum(1u),
                  simd_broadcast_first(index)};
    for (int i = 0; i < 11; i++)
        out[32 * ((at.z * threads.y + at.y) * threads.x + at.x) + 21 + i] = all[i];
}

kernel void count_visits(device uint *visits, uint3 at [[thread_position_in_grid]],
                         uint3 threads [[threads_per_grid]])
{
    visits[(at.z * threads.y + at.y) * threads.x + at.x] += 1;
}

kernel void mark_last(device uint4 *out, uint3 at [[thread_position_in_grid]],
                      uint3 threads [[threads_per_grid]],
                      uint3 group [[threadgroup_position_in_grid]])
{
    if (all(at == threads - 1))
        *out = uint4(group, 1);
}

kernel void transpose_tiles(device const float *from, device float *to,
                            uint2 at [[thread_position_in_grid]],
                            uint2 local [[thread_position_in_threadgroup]],
                            uint2 size [[threads_per_threadgroup]],
                            uint2 threads [[threads_per_grid]], threadgroup float *tile)
{
    tile[local.y * size.x + local.x] = from[at.y * threads.x + at.x] + from[at.y * threads.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    to[at.x * threads.y + at.y] = tile[(size.y - 1 - local.y) * size.x + local.x];
}

kernel void many_registers(device float *out, device const float *in, constant uint &rounds,
                           uint i [[thread_position_in_grid]])
{
    float values[100];
#pragma unroll
    for (int k = 0; k < 100; k++)
        values[k] = in[k];
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (int k = 0; k < 100; k++)
            values[k] += values[(k + 1) % 100] * (i % 2);
    }
    float total = 0;
#pragma unroll
    for (int k = 0; k < 100; k++)
        total += values[k];
    out[i] = total;
}

kernel void aliases(device int *a, device int *b, constant int *c,
                    uint i [[thread_position_in_grid]])
{
    a[i] = 1;
    b[i] = 2;
    a[i] += 10 * (a == b) + 100 * ((ulong)c == (ulong)a);
}

kernel void lockstep_through_aliases(device uint *a, device uint *b, device uint *out,
                                     constant uint &rounds, uint lane [[thread_position_in_grid]])
{
    if (lane == 9) {
        uint value = 0;
        for (uint i = 0; i < rounds; i++)
            value = value * 3 + b[1];
        a[0] = value + 5;
    }
    out[lane] = b[0];
}

// `keep` is zero, which the compiler cannot know.
kernel void read_around(device const uint *x, device uint *out, constant int &distance,
                        constant uint &keep, int i [[thread_position_in_grid]])
{
    out[i] = x[i] + ((x[i - distance] | x[i + distance]) & keep);
}

kernel void dynamic_threadgroup(device uint *out, constant uint2 &lengths,
                                threadgroup uchar *first [[threadgroup(0)]],
                                threadgroup uint *second [[threadgroup(3)]],
                                uint i [[thread_position_in_threadgroup]],
                                uint size [[threads_per_threadgroup]])
{
    threadgroup uint fixed[64];
    fixed[i] = 7;
    for (uint at = i; at < lengths.y / 4; at += size)
        second[at] = at;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint at = i; at < lengths.x + 256; at += size)
        first[at] = 255;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint wrong = fixed[i] != 7;
    for (uint at = 0; at < lengths.y / 4; at++)
        wrong += second[at] != at;
    out[i] = wrong + (first[lengths.x + 255] != 255);
}

kernel void large_threadgroup(device uint *out, threadgroup uint *dynamic,
                              uint i [[thread_position_in_threadgroup]])
{
    threadgroup uint fixed[13 * 1024];
    for (uint at = i; at < 13 * 1024; at += 64)
        fixed[at] = at;
    dynamic[i] = 1;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    out[i] = fixed[i] + fixed[13 * 1024 - 1 - i] + dynamic[63 - i];
}

struct Parameters {
    char small;
    half scale;
    long big;
    float3 offset;
    short table[6];
};

kernel void read_parameters(device float *out, constant Parameters &p,
                            uint i [[thread_position_in_grid]])
{
    Parameters copy = p;
    out[i] = p.small + p.scale * p.table[i] + (p.big >> 40) + copy.offset.z;
}

kernel void sum_constants(device int *out, constant int *values, constant int *walked,
                          device const int *plain, constant uint &count,
                          uint i [[thread_position_in_grid]])
{
    int total = values[i] + plain[i];
    for (constant int *end = walked + count; walked != end; walked++)
        total += *walked;
    out[i] = total;
}

kernel void scalars(device float *out, constant bool &a, constant uchar &b, constant short &c,
                    constant ulong &d, constant half &e, constant bfloat &f, constant float &g)
{
    float all[] = {float(a), float(b), float(c), float(d >> 60), e, f, g};
    for (int i = 0; i < 7; i++)
        out[i] = all[i];
}

kernel void mix_in(device const uint *from, device uint *to, constant uint &salt,
                   uint i [[thread_position_in_grid]])
{
    to[i] = to[i] * 31 + from[i] + salt;
}

kernel void slow_copy(device const uint *from, device uint *to, constant uint &rounds,
                      uint i [[thread_position_in_grid]])
{
    uint noise = i;
    for (uint round = 0; round < rounds; round++)
        noise = noise * noise + 1;
    to[i] = from[noise == 3 && rounds ? 0 : i];
}

kernel void far_element(device uchar *bytes, constant ulong &first,
                        uint i [[thread_position_in_grid]])
{
    bytes[first + i] += i + 1;
}

[[max_total_threads_per_threadgroup(64)]] kernel void limited(device uint *out,
                                                              uint size [[threads_per_threadgroup]])
{
    *out = size;
}
