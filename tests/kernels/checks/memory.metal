#include "check.h"

struct Particle {
    float3 position;
    half mass;
    uchar tags[3];

    float weight() const thread
    {
        return mass * 2;
    }
    float weight() const device
    {
        return mass * 2;
    }
    float weight() constant
    {
        return mass * 2;
    }
    device uchar *first_tag() device
    {
        return tags;
    }
    device half &mass_in_place() device
    {
        return mass;
    }
};

constant Particle origin = {float3(0), 3, {1, 2, 3}};
constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant float root_two = sqrt(2.0f);
constant int *constant prime_pointers[] = {primes + 4, primes};

int sum_of(constant int values[4])
{
    return values[0] + values[1] + values[2] + values[3];
}

template <class T> T doubled(const thread T &value)
{
    T result = value + value;
    return result;
}

int space_of(thread float *)
{
    return 0;
}
int space_of(device float *)
{
    return 1;
}
int space_of(threadgroup float *)
{
    return 2;
}
int space_of(constant float *)
{
    return 3;
}

CHECKS(address_spaces)
{
    device Particle *particles = (device Particle *)memory;
    Particle own = origin;
    own.position.y = id;
    particles[id] = own;
    particles[id].mass_in_place() += 1;
    particles[id].first_tag()[1] = 9;
    CHECK(own.weight() == 6 && origin.weight() == 6 && particles[id].weight() == 8);
    CHECK(particles[id].position.y == id && particles[id].tags[1] == 9 &&
          doubled(particles[id].mass) == 8);
    CHECK((lane % 2 ? particles[id].position : origin.position).y == (lane % 2 ? id : 0));

    device float4x4 *matrices = (device float4x4 *)(memory + 8192);
    device float4 &column = matrices[id][1];
    device float *element = &column[2];
    *element = 5;
    CHECK(matrices[id][1].z == 5);

    threadgroup float shared;
    float mine;
    CHECK(space_of(&mine) == 0 && space_of(element) == 1 && space_of(&shared) == 2 &&
          space_of(&root_two) == 3);
}

CHECKS(constant_tables)
{
    CHECK(primes[lane % 8] > primes[0] - 1 && sum_of(primes + (lane & 4)) == (lane & 4 ? 60 : 17));
    CHECK(prime_pointers[lane % 2][1] == (lane % 2 ? 3 : 13) && root_two == M_SQRT2_F);
    int total = 0;
    for (constant int *p = primes; p != primes + lane % 8; p++)
        total += *p;
    constexpr int totals[] = {0, 2, 5, 10, 17, 28, 41, 58};
    CHECK(total == totals[lane % 8]);
}

typedef threadgroup int shared_int;

CHECKS(threadgroup_variables)
{
    threadgroup int first[64], second[64];
    int threadgroup postfix[64];
    shared_int through_typedef[64];
    threadgroup array<short2, 64> pairs;
    threadgroup int initialised[3] = {7, 8};
    threadgroup int *own = first + local;
    *own = local;
    second[local] = 2 * local;
    postfix[local] = 3 * local;
    through_typedef[local] = 4 * local;
    pairs[local] = short2(local, id);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    int other = 63 - local;
    CHECK(first[other] == other && second[other] == 2 * other && postfix[other] == 3 * other);
    CHECK(through_typedef[other] == 4 * other && pairs[other].y == (id ^ 63));
    CHECK(initialised[lane % 3] == (lane % 3 == 2 ? 0 : 7 + lane % 3));
}

CHECKS(private_arrays)
{
    int squares[40] = {};
    float4 vectors[5];
    union {
        uchar bytes[16];
        uint words[4];
    } mixed;
    for (uint i = 0; i < 30 + zero; i++)
        squares[i] = i * i + id;
    for (uint i = 0; i < 5 + zero; i++)
        vectors[i] = float4(i, id, 0, 1);
    for (uint i = 0; i < 16 + zero; i++)
        mixed.bytes[i] = i + lane;
    threadgroup_barrier(mem_flags::mem_none);
    if (lane % 3 == 0)
        squares[lane % 30] = -1;
    CHECK(squares[lane % 30] == (lane % 3 ? lane % 30 * (lane % 30) + id : -1) &&
          squares[35 + zero] == 0);
    CHECK(vectors[lane % 5].xy == float2(lane % 5, id));
    CHECK(mixed.words[lane % 4] == 0x03020100 + 0x01010101 * (lane % 4 * 4 + lane));
    int a = 1, b = 2;
    *(lane % 2 ? &a : &b) = 5;
    CHECK(a + b == (lane % 2 ? 7 : 6));
}

struct Big {
    int values[100];
};

CHECKS(large_copies)
{
    Big own;
    for (uint i = 0; i < 100 + zero; i++)
        own.values[i] = i + id;
    device Big *bigs = (device Big *)memory;
    bigs[id] = own;
    threadgroup_barrier(mem_flags::mem_device);
    Big other = bigs[id ^ 33];
    CHECK(other.values[lane + 60] == lane + 60 + (id ^ 33));
}

template <class V, class P>
void round_trip(thread Results &results, P *bytes, uint index, uint stride, uint skew)
{
    using T = make_scalar_t<V>;
    using Vector = conditional_t<is_same_v<P, device char>, device V, threadgroup V>;
    using Scalar = conditional_t<is_same_v<P, device char>, device T, threadgroup T>;
    P *at = bytes + (index * stride + skew) * sizeof(T);
    *(Vector *)at = V(1, 2, 3, 4) + T(index);
    threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup);
    CHECK(((Scalar *)at)[3] == T(4 + index) && *(Vector *)at == V(1, 2, 3, 4) + T(index));
    threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup);
}

CHECKS(vectors_need_only_their_elements_alignment)
{
    threadgroup char shared[4096];
    device char *own = memory + id / 64 * 4096;
    for (uint skew = zero; skew < 3; skew++) {
        round_trip<float4>(results, own, local, 6, skew);
        round_trip<float4>(results, own, local, 4, skew);
        round_trip<half4>(results, own, local, 5, skew);
        round_trip<uchar4>(results, own, local, 7, skew);
        round_trip<long4>(results, own, local, 5, skew);
        round_trip<float4>(results, shared, local, 6, skew);
        round_trip<ushort4>(results, shared, local, 4, skew);
    }
}

CHECKS(strided_accesses_leave_their_gaps)
{
    device int *words = (device int *)memory;
    device uchar *bytes = (device uchar *)memory + 8192;
    words[3 * id + 1] = id;
    bytes[2 * id] = id;
    if (lane % 5)
        words[3 * id + 2] = -1;
    threadgroup_barrier(mem_flags::mem_device);
    CHECK(words[3 * id] == 0 && words[3 * id + 1] == id &&
          words[3 * id + 2] == (lane % 5 ? -1 : 0));
    CHECK(bytes[2 * id] == id && bytes[2 * id + 1] == 0 && words[3 * (id ^ 63) + 1] == (id ^ 63));
}

CHECKS(narrow_indices_wrap)
{
    threadgroup int values[256];
    for (uint i = local; i < 256; i += 64)
        values[i] = i;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint shift = simd_broadcast_first(zero);
    CHECK(values[uchar(local + 230 + shift)] == (local + 230) % 256);
    CHECK((values + 128)[char(local + 100 + shift)] == (local + 228) % 256);
    CHECK(values[uchar(20 - local + shift)] == (276 - local) % 256);
    if (local >= 5 + shift)
        CHECK(values[local - 5 - shift] == local - 5);
}

CHECKS(atomics)
{
    device atomic_uint *counters = (device atomic_uint *)memory + id / 64 * 16;
    device atomic_float *real = (device atomic_float *)(counters + 8);
    threadgroup atomic_int least, most, bins[4];
    if (local < 4)
        atomic_store_explicit(&bins[local], 0, memory_order_relaxed);
    atomic_store_explicit(&least, 0, memory_order_relaxed);
    atomic_store_explicit(&most, -100, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);

    uint ticket = atomic_fetch_add_explicit(counters, 1, memory_order_relaxed);
    atomic_fetch_or_explicit(counters + 1 + ticket / 32, 1u << ticket % 32, memory_order_relaxed);
    atomic_fetch_xor_explicit(counters + 3, local + 1, memory_order_relaxed);
    atomic_fetch_add_explicit(real, 0.5f, memory_order_relaxed);
    atomic_fetch_min_explicit(&least, -int(local), memory_order_relaxed);
    atomic_fetch_max_explicit(&most, int(local) - 70, memory_order_relaxed);
    if (lane % 2)
        atomic_fetch_sub_explicit(&bins[lane % 4], 2, memory_order_relaxed);
    uint seen = atomic_load_explicit(counters + 4, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(counters + 4, &seen, seen + 3,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    atomic_max_explicit((device atomic_ulong *)(counters + 10), ulong(local) << 40,
                        memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup);

    device uint *plain = (device uint *)counters;
    CHECK(plain[0] == 64 && plain[1] == ~0u && plain[2] == ~0u && plain[3] == 64 &&
          plain[4] == 192 && plain[11] == 63 << 8);
    CHECK(atomic_load_explicit(real, memory_order_relaxed) == 32);
    CHECK(atomic_load_explicit(&least, memory_order_relaxed) == -63 &&
          atomic_load_explicit(&most, memory_order_relaxed) == -7);
    CHECK(atomic_load_explicit(&bins[lane % 4], memory_order_relaxed) == (lane % 2 ? -32 : 0));
    CHECK(atomic_exchange_explicit((device atomic_float *)memory + 64 + id, 1.5f,
                                   memory_order_relaxed) == 0);
}
