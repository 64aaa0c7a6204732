#include <metal_stdlib>
using namespace metal;

#ifndef EXTRA
#define EXTRA 0
#endif

constant int offset [[function_constant(4)]];

template <class T>
kernel void copy(device const T *from, device T *to, uint i [[thread_position_in_grid]])
{
    to[i] = from[i];
}

#define COPY(T) template [[host_name("copy_" #T)]] kernel decltype(copy<T>) copy<T>;
struct Record {
    short id;
    float weight;
};
COPY(float);
COPY(int);
COPY(bfloat);
COPY(uchar);
COPY(ushort);
COPY(char);
COPY(int8_t);
COPY(float3);
COPY(uchar4);
COPY(Record);

kernel void accumulate(device int *total, constant Record &record, threadgroup int *shared,
                       uint i [[thread_position_in_grid]],
                       uint local [[thread_position_in_threadgroup]],
                       uint size [[threads_per_threadgroup]])
{
    shared[local] = i;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    total[i] += shared[size - 1 - local] + record.id * record.weight + offset + EXTRA;
}
