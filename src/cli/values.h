// From what the user gives for a parameter to the bytes that the kernel sees, and back to a file.
#pragma once

#include "cli/array.h"

// `text` is a number, a comma list, or the path of a .npy or a .png.
array value_for(const wz_parameter *parameter, const char *text);

// Zeros, for a parameter that has an output but no input.
array zeros_for(const wz_parameter *parameter, const array *shape);

typedef struct output {
    const char *name, *path;
    array shape; // no dimensions if none was given
    array value; // of the parameter's own scalar type
} output;

// NAME=PATH[:SHAPE]
output parse_output(const char *text);

// Gives the output this value's type and, unless it has its own, shape. Dies if no such file can be
// made.
void prepare_output(output *out, const array *value);

// No file appears until all have been written.
void save_outputs(output *outputs, size_t count);
