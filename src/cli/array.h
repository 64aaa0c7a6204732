// Arrays in files. In memory they are row-major, in the machine's byte order.
#pragma once

#include "cli/cli.h"

#include <stdio.h>

enum { MOST_DIMENSIONS = 64 };

typedef struct array {
    wz_scalar type;    // WZ_NO_SCALAR for records, which only `dtype` describes
    const char *dtype; // as a .npy header spells it
    size_t item_size;
    size_t dimensions;
    uint64_t shape[MOST_DIMENSIONS];
    void *data;
} array;

// Dies if it is more than memory could hold.
size_t item_count(const array *a);

array read_npy(const char *path);
void write_npy(FILE *file, const array *a);

// Height x width x channels, of uchar or ushort. Samples are as stored, with no gamma applied.
array read_png(const char *path);
bool write_png(FILE *file, const array *a);
