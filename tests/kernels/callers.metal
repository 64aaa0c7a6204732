// Kernels that call functions which they do not define, or do not know until they run.
using namespace metal;

struct Range {
    float low, high;
};

[[visible]] float transform(float x);
[[visible]] Range widen(Range r, float3 by, thread float &middle);
[[visible]] void element(device const float *x, device float *y, uint i);

kernel void direct(device float *x, uint i [[thread_position_in_grid]])
{
    x[i] = transform(i);
}

kernel void with_aggregates(device float *x)
{
    float middle;
    Range r = widen({2, 8}, float3(1, 2, 3), middle);
    x[0] = r.low, x[1] = middle, x[2] = r.high;
}

kernel void through_table(device float *x, visible_function_table<float(float)> table,
                          uint i [[thread_position_in_grid]])
{
    x[i] = table[i % (table.size() + 1)](i);
}

kernel void for_each(device const float *x, device float *y, uint i [[thread_position_in_grid]])
{
    element(x, y, i);
}

static float negated(float x)
{
    return -x;
}

static float halved(float x)
{
    return x / 2;
}

kernel void own_pointers(device float *x, uint i [[thread_position_in_grid]])
{
    float (*const choices[])(float) = {negated, halved};
    x[i] = choices[i % 2](i);
}
