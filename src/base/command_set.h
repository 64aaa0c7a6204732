// Sets of the commands in one batch, by their places in it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { COMMANDS_PER_BATCH = 256, COMMAND_SET_WORDS = COMMANDS_PER_BATCH / 64 };

typedef struct command_set {
    uint64_t words[COMMAND_SET_WORDS];
} command_set;

static inline bool set_has(const command_set *set, unsigned place)
{
    return set->words[place / 64] >> place % 64 & 1;
}

static inline void set_add(command_set *set, unsigned place)
{
    set->words[place / 64] |= (uint64_t)1 << place % 64;
}

static inline void set_join(command_set *set, const command_set *other)
{
    for (unsigned i = 0; i < COMMAND_SET_WORDS; i++)
        set->words[i] |= other->words[i];
}

static inline void set_remove_all(command_set *set, const command_set *other)
{
    for (unsigned i = 0; i < COMMAND_SET_WORDS; i++)
        set->words[i] &= ~other->words[i];
}

static inline bool sets_meet(const command_set *a, const command_set *b)
{
    uint64_t common = 0;
    for (unsigned i = 0; i < COMMAND_SET_WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common;
}
