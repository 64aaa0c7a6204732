// Memory and errors in the compiler. A request allocates from one arena that is dropped whole, and
// an error ends the process after its reply, so no code here has a clean-up path.
#pragma once

#include "base/bytes.h"

#include <stdio.h>
#include <string.h>

// Zeroed, and valid until the request ends.
void *allocate(size_t size);
#define NEW(type, count) ((type *)allocate(sizeof(type) * (count)))
char *copy_text(const char *text, size_t length);
bytes copy_bytes(const void *data, size_t size);
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);
void release_request_memory(void);

// Replies with the error and exits.
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *pattern, ...);

// Builds text with stdio.
typedef struct writer {
    FILE *file;
    bytes contents;
} writer;
writer *writer_open(void);
bytes writer_close(writer *open);

typedef struct list {
    void **items;
    size_t count, capacity;
} list;
void list_add(list *to, const void *item);

// Walks a list that may grow meanwhile. `name_index` is the position; `break` and `continue` work.
#define FOR_GROWING_LIST(type, name, source)                                                       \
    for (size_t name##_index = 0, name##_going = 1; name##_going && name##_index < (source).count; \
         name##_index++, name##_going = !name##_going)                                             \
        for (type name = (type)(source).items[name##_index]; name##_going; name##_going = 0)

// Walks the list as it is now.
#define FOR_LIST(type, name, source)                                                               \
    for (list name##_all = (source); name##_all.count; name##_all.count = 0)                       \
        FOR_GROWING_LIST (type, name, name##_all)

// From pointers to pointers. A missing key gives NULL.
typedef struct map {
    struct map_entry *entries;
} map;
void *map_get(const map *from, const void *key);
void map_set(map *in, const void *key, const void *value);

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

// A file of the compiler's own, such as the precompiled standard library.
const char *resource_path(const char *name);
