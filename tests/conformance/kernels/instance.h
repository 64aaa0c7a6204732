// What each file of instances needs before it includes MLX's kernels.
#pragma once

#include <metal_stdlib>

using namespace metal;

#include "mlx/backend/metal/kernels/utils.h"

// Makes an instance of a kernel template, and gives it a name.
#define INSTANCE(name, ...)                                                                        \
    template [[host_name(#name)]] [[kernel]] decltype(__VA_ARGS__) __VA_ARGS__
