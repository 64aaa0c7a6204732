// CHECKS(name) { ... } is a test that runs in two groups of 64 threads. CHECK(condition) fails it
// with the line. HIDE(value) keeps the compiler from knowing a value, so that the device computes
// with it. `memory` is 64 KiB of zeros.
#include <metal_stdlib>
using namespace metal;

constant bool varying [[function_constant(100)]];

template <class T> T hidden(T value, uint zero)
{
    using Bits = conditional_t<(sizeof(T) > 2), conditional_t<sizeof(T) == 4, uint, ulong>,
                               conditional_t<sizeof(T) == 2, ushort, uchar>>;
    return as_type<T>(Bits(as_type<Bits>(value) ^ zero));
}

template <class T, int N> vec<T, N> hidden(vec<T, N> value, uint zero)
{
    for (int i = 0; i < N; i++)
        value[i] = hidden(value[i], zero);
    return value;
}

// Holds a thread's counts in registers, so that checking adds no memory access to what is tested.
struct Results {
    device uint2 *to;
    uint passed, failed_line;
    ~Results()
    {
        *to = uint2(passed, failed_line);
    }
    void note(bool holds, uint line)
    {
        passed += holds;
        failed_line = failed_line || holds ? failed_line : line;
    }
};

#define CHECK(...) results.note(all(__VA_ARGS__), __LINE__)
#define HIDE(...) hidden(__VA_ARGS__, zero)
#define NEAR(a, b) CHECK(abs((a) - (b)) <= 1e-5f)

#define CHECK_PARAMETERS                                                                           \
    thread Results &results, uint zero, device char *memory, uint id, uint local, uint lane,       \
        uint simd
#define CHECKS(name)                                                                               \
    void check_##name(CHECK_PARAMETERS);                                                           \
    kernel void name(                                                                              \
        device uint2 *out, device const uint *zeros, device char *memory,                          \
        uint id [[thread_position_in_grid]], uint local [[thread_index_in_threadgroup]],           \
        uint lane [[thread_index_in_simdgroup]], uint simd [[simdgroup_index_in_threadgroup]])     \
    {                                                                                              \
        Results results = {out + id, 0, 0};                                                        \
        check_##name(results, zeros[varying ? id : 0], memory, id, local, lane, simd);             \
    }                                                                                              \
    void check_##name(CHECK_PARAMETERS)
