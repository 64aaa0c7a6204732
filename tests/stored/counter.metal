constant int step [[function_constant(0)]];

kernel void count(device int *out, uint i [[thread_position_in_grid]])
{
    out[i] = 1000 + step * int(i);
}
