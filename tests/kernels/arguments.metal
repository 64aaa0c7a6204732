// Kernels that take argument buffers.
using namespace metal;

struct Layer {
    device const float *weights;
    float bias;
};

struct Model {
    device float *out [[id(3)]];
    array<Layer, 2> layers;
    uint rounds [[id(20)]];
    short shifts[3];
    float table[2][3];
    device float *rows[2][2];
};

kernel void apply(constant Model &model, uint i [[thread_position_in_grid]])
{
    float sum = model.shifts[i % 3];
    for (int l = 0; l < 2; l++)
        if (model.layers[l].weights)
            sum += model.layers[l].weights[i] + model.layers[l].bias;
    for (uint r = 0; r < model.rounds; r++)
        sum = precise::sqrt(sum * sum);
    model.out[i] = sum;
}

struct Link {
    device Link *next;
    constant int *value;
};

kernel void sum_list(device const Link *link, device int *sum)
{
    for (*sum = 0; link; link = link->next)
        *sum += *link->value;
}
