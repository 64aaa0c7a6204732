// The disk cache: blocks of bytes under 128-bit keys. Whatever goes wrong here only costs time.
#pragma once

#include "base/bytes.h"

#include <stdatomic.h>
#include <xxhash.h>

typedef XXH128_hash_t cache_key;

// Covers the bytes of each field, and where each ends.
cache_key cache_key_of(const bytes *fields, size_t count);

// The result is malloc'd, with a zero byte after its end.
bool cache_get(cache_key key, bytes *value);
void cache_put(cache_key key, bytes value);

extern struct cache_counters {
    atomic_ullong compiles, disk_hits, memory_hits, compiler_starts;
} cache_counters;
