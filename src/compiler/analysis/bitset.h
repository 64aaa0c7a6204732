// Sets of small numbers.
#pragma once

#include "compiler/support.h"

#include <stdint.h>

typedef struct bitset {
    uint64_t *words;
    size_t word_count;
} bitset;

static inline bitset bitset_new(size_t limit)
{
    return (bitset){NEW(uint64_t, limit / 64 + 1), limit / 64 + 1};
}

static inline bool bitset_has(bitset set, size_t n)
{
    return set.words[n / 64] >> n % 64 & 1;
}

static inline void bitset_add(bitset set, size_t n)
{
    set.words[n / 64] |= (uint64_t)1 << n % 64;
}

static inline void bitset_remove(bitset set, size_t n)
{
    set.words[n / 64] &= ~((uint64_t)1 << n % 64);
}

static inline void bitset_clear(bitset set)
{
    memset(set.words, 0, set.word_count * sizeof *set.words);
}

static inline void bitset_copy(bitset to, bitset from)
{
    memcpy(to.words, from.words, to.word_count * sizeof *to.words);
}

// Returns whether `to` grew.
static inline bool bitset_merge(bitset to, bitset from)
{
    uint64_t added = 0;
    for (size_t i = 0; i < to.word_count; i++) {
        added |= from.words[i] & ~to.words[i];
        to.words[i] |= from.words[i];
    }
    return added;
}

// The least member that is at least `from`, or SIZE_MAX.
static inline size_t bitset_next(bitset set, size_t from)
{
    for (size_t i = from / 64; i < set.word_count; i++) {
        uint64_t word = set.words[i] & (i == from / 64 ? UINT64_MAX << from % 64 : UINT64_MAX);
        if (word)
            return 64 * i + (size_t)__builtin_ctzll(word);
    }
    return SIZE_MAX;
}

#define FOR_BITS(name, set)                                                                        \
    for (size_t name = bitset_next(set, 0); name != SIZE_MAX; name = bitset_next(set, name + 1))
