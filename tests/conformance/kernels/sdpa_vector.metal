#include "instance.h"

#include "mlx/backend/metal/kernels/sdpa_vector.h"

INSTANCE(vector_64_float, sdpa_vector<float, 64>);
INSTANCE(vector_128_half, sdpa_vector<half, 128>);
INSTANCE(vector_96_bfloat, sdpa_vector<bfloat, 96>);
INSTANCE(first_pass_64_float, sdpa_vector_2pass_1<float, 64>);
INSTANCE(first_pass_64_half, sdpa_vector_2pass_1<half, 64>);
INSTANCE(second_pass_64_float, sdpa_vector_2pass_2<float, 64>);
INSTANCE(second_pass_64_half, sdpa_vector_2pass_2<half, 64>);
