#include "check.h"

CHECKS(shuffles)
{
    uint x = HIDE(lane * 10);
    CHECK(simd_shuffle(x, 31 - lane) == 310 - x && simd_broadcast(x, 7) == 70 &&
          simd_broadcast_first(x + 1) == 1);
    CHECK(simd_shuffle_xor(x, HIDE(5)) == (lane ^ 5) * 10 &&
          simd_shuffle_rotate_up(x, 3) == (lane + 29) % 32 * 10);
    CHECK(simd_shuffle_rotate_down(x, HIDE(3)) == (lane + 3) % 32 * 10);
    CHECK(simd_shuffle_and_fill_down(x, x + 1000, 2) ==
          (lane < 30 ? x + 20 : 1000 + (lane - 30) * 10));
    CHECK(simd_shuffle_and_fill_up(x, x + 1000, 2, 8) == (lane % 8 >= 2 ? x - 20 : 1000 + x + 60));
    CHECK(simd_shuffle_xor(half3(lane, 1, -float(lane)), 1) ==
          half3(lane ^ 1, 1, -float(lane ^ 1)));
    CHECK(simd_shuffle_xor(ulong(lane) << 40 | lane, 2) == (ulong(lane ^ 2) << 40 | (lane ^ 2)));
    CHECK(simd_shuffle_xor(char(-lane), 1) == char(-(lane ^ 1)));
}

CHECKS(shuffles_past_either_end_give_the_own_value)
{
    CHECK(simd_shuffle_down(lane, HIDE(5)) == (lane < 27 ? lane + 5 : lane));
    CHECK(simd_shuffle_up(lane, 5) == (lane >= 5 ? lane - 5 : lane));
    CHECK(simd_shuffle_down(lane, HIDE(40)) == lane && simd_shuffle(lane, HIDE(32)) == lane);
    if (lane < 10)
        CHECK(simd_shuffle_down(lane, 4) == (lane < 6 ? lane + 4 : lane));
}

CHECKS(reductions)
{
    int x = HIDE(int(lane) - 3);
    CHECK(simd_sum(x) == 400 && simd_min(x) == -3 && simd_max(x) == 28 &&
          simd_max(uint(x)) == UINT_MAX);
    CHECK(simd_sum(float(x)) == 400 && simd_min(half(x)) == -3);
    CHECK(simd_sum(float2(x, 1)) == float2(400, 32));
    CHECK(simd_product(lane < 5 ? lane + 1.0f : 1.0f) == 120 &&
          simd_sum(uchar(200)) == uchar(6400));
    CHECK(simd_or(1u << lane) == ~0u && simd_and(lane | 32) == 32 && simd_xor(lane + 1) == 32);
    CHECK(simd_max(lane == 3 ? NAN : float(lane)) == 31 && simd_sum(long(lane) << 32) == 496l
                                                                                             << 32);
    CHECK(simd_prefix_inclusive_sum(lane) == lane * (lane + 1) / 2 &&
          simd_prefix_exclusive_sum(HIDE(2.0f)) == 2 * lane);
    CHECK(simd_prefix_exclusive_product(HIDE(2u)) == 1u << lane &&
          simd_prefix_inclusive_product(HIDE(1.0h)) == 1);
}

CHECKS(votes)
{
    CHECK(simd_vote::vote_t(simd_ballot(lane % 2)) == 0xaaaaaaaa &&
          simd_active_threads_mask().all());
    CHECK(simd_any(lane == HIDE(9)) && !simd_all(lane != HIDE(9)) &&
          simd_is_first() == (lane == 0));
    CHECK(!simd_ballot(HIDE(false)).any());
}

CHECKS(functions_see_only_active_lanes)
{
    if (lane % 3 == 1) {
        CHECK(simd_sum(lane) == 176 && simd_min(lane) == 1 && simd_broadcast_first(lane) == 1);
        CHECK(simd_prefix_exclusive_sum(HIDE(1)) == lane / 3 && simd_is_first() == (lane == 1));
        if (lane > 20)
            CHECK(ulong(simd_active_threads_mask()) == 0x92400000 && simd_all(lane > 20));
    } else {
        CHECK(simd_sum(HIDE(1.0f)) == 21 &&
              simd_prefix_inclusive_sum(HIDE(1)) == lane + 1 - (lane + 2) / 3);
    }
    CHECK(simd_sum(HIDE(1)) == 32);
    for (uint round = 0; round <= lane; round++)
        CHECK(simd_sum(HIDE(1u)) == 32 - round);
    CHECK(simd_sum(HIDE(1)) == 32);
    if (lane % 2 == HIDE(0) || (simd_sum(lane) == 256 && lane < HIDE(8)))
        CHECK(simd_sum(HIDE(1)) == 20);
    if (lane >= 20)
        return;
    CHECK(simd_sum(HIDE(1)) == 20 && simd_max(lane) == 19);
}

CHECKS(quad_groups)
{
    uint first = lane & ~3u;
    CHECK(quad_sum(lane) == 4 * first + 6 && quad_max(float(lane)) == first + 3 &&
          quad_broadcast(lane, 2) == first + 2);
    CHECK(quad_shuffle_down(lane, 1) == min(lane + 1, first + 3) &&
          quad_shuffle_xor(lane, 3) == (lane ^ 3));
    CHECK(quad_prefix_exclusive_sum(HIDE(1)) == lane % 4 && quad_any(lane == 5) == (first == 4));
    if (lane % 4)
        CHECK(quad_sum(HIDE(1)) == 3 && quad_vote::vote_t(quad_ballot(true)) == 14 &&
              quad_broadcast_first(lane) == first + 1);
}

CHECKS(barriers_wait_only_for_threads_that_have_not_returned)
{
    threadgroup uint values[64];
    if (local % 3 == 0 || (id >= 64 && simd == 0))
        return;
    values[local] = 0;
    for (uint round = 1; round < 4 + zero; round++) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        values[local] = round;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        CHECK(values[62] == round && values[id < 64 ? 1 : 32] == round);
    }
}

template <class P> void rely_on_lockstep(thread Results &results, P *slots, uint lane, uint zero)
{
    slots[lane] = lane;
    CHECK(slots[lane ^ 1] == (lane ^ 1));
    uint neighbour = slots[lane + 1 < 32 ? lane + 1 : 0];
    slots[lane] = 100 + lane;
    CHECK(neighbour == (lane + 1) % 32);
    if (lane == 7 + zero) {
        for (uint i = 0; i < 500 + zero; i++)
            slots[32] += i;
        slots[0] = 7;
    }
    CHECK(slots[0] == 7);

    slots[lane] = 1;
    for (uint step = 1; step < 32; step *= 2)
        if (lane >= step)
            slots[lane] += slots[lane - step];
    CHECK(slots[31 - lane] == 32 - lane);

    slots[lane] = 1;
    slots[lane + 1] = 2;
    CHECK(slots[lane] == (lane ? 2 : 1));
    for (uint i = 0; i < 4; i++)
        slots[lane + i] += 10;
    CHECK(slots[lane] / 10 == min(lane + 1, 4u));
}

CHECKS(lanes_access_threadgroup_memory_in_lockstep)
{
    threadgroup uint slots[2][40] = {};
    rely_on_lockstep(results, slots[simd], lane, zero);
}

CHECKS(lanes_access_device_memory_in_lockstep)
{
    rely_on_lockstep(results, (device uint *)memory + id / 32 * 40, lane, zero);
}

CHECKS(simdgroup_matrices)
{
    threadgroup float a[2][8][10], b[2][8][8], c[2][8][8];
    for (uint i = lane; i < 64; i += 32) {
        a[simd][i / 8][i % 8 + 2] = HIDE(i % 7);
        b[simd][i / 8][i % 8] = i % 5 + simd;
    }
    simdgroup_float8x8 left, right, sum = make_filled_simdgroup_matrix<float, 8>(1.0f);
    simdgroup_load(left, a[simd][0], 10, ulong2(2, 0));
    simdgroup_load(right, b[simd][0], 8, 0, true);
    simdgroup_multiply_accumulate(sum, left, right, sum);
    simdgroup_store(sum * simdgroup_float8x8(2), c[simd][0]);

    uint row = (lane >> 1 & 3) + (lane >> 4) * 4, column = (lane & 1) * 2 + (lane >> 3 & 1) * 4;
    for (uint i = 0; i < 2; i++) {
        float expected = 1;
        for (uint k = 0; k < 8; k++)
            expected += a[simd][row][k + 2] * b[simd][column + i][k];
        CHECK(sum.thread_elements()[i] == expected && c[simd][row][column + i] == 2 * expected);
    }
}
