// Runs of bytes, and whole files as such.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct bytes {
    char *data;
    size_t size;
} bytes;

static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

// These return false with errno set. What is read is malloc'd, with a zero byte after its end.
bool bytes_read_descriptor(int descriptor, bytes *contents);
bool bytes_read_file(const char *path, bytes *contents);
bool bytes_write_descriptor(int descriptor, bytes contents);
