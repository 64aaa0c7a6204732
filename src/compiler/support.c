#include "compiler/support.h"

#include "base/message.h"

#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define uthash_malloc(size) allocate(size)
#define uthash_free(pointer, size) ((void)0)
#define HASH_FUNCTION(key, length, hash)                                                           \
    ((hash) = (unsigned)((uintptr_t)*(void *const *)(key) * 0x9e3779b97f4a7c15u >> 32))
#include <uthash.h>

enum { CHUNK_SIZE = 1 << 18 };

static struct chunk {
    struct chunk *previous;
    size_t used, capacity;
    _Alignas(16) char data[];
} *arena;

void *allocate(size_t size)
{
    size = align_up(size, 16);
    if (!arena || size > arena->capacity - arena->used) {
        size_t capacity = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        struct chunk *chunk = calloc(1, sizeof *chunk + capacity);
        if (!chunk)
            fail("the compiler ran out of memory");
        chunk->previous = arena;
        chunk->capacity = capacity;
        arena = chunk;
    }
    arena->used += size;
    return arena->data + arena->used - size;
}

void release_request_memory(void)
{
    while (arena) {
        struct chunk *previous = arena->previous;
        free(arena);
        arena = previous;
    }
}

bytes copy_bytes(const void *data, size_t size)
{
    bytes copy = {allocate(size + 1), size};
    if (size)
        memcpy(copy.data, data, size);
    return copy;
}

char *copy_text(const char *text, size_t length)
{
    return copy_bytes(text, length).data;
}

char *format(const char *pattern, ...)
{
    writer *text = writer_open();
    va_list arguments;
    va_start(arguments, pattern);
    vfprintf(text->file, pattern, arguments);
    va_end(arguments);
    return writer_close(text).data;
}

void fail(const char *pattern, ...)
{
    message reply = {.head = json_pack("{s:b}", "failed", true)};
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&reply.parts[0].data, pattern, arguments);
    va_end(arguments);
    reply.parts[0].size = length > 0 ? (size_t)length : 0;
    bytes block;
    if (message_pack(&reply, &block))
        message_send(STDIN_FILENO, block);
    _exit(1);
}

writer *writer_open(void)
{
    writer *open = NEW(writer, 1);
    open->file = open_memstream(&open->contents.data, &open->contents.size);
    if (!open->file)
        fail("the compiler ran out of memory");
    return open;
}

bytes writer_close(writer *open)
{
    bool failed = ferror(open->file);
    if (fclose(open->file) || failed)
        fail("the compiler ran out of memory");
    bytes result = copy_bytes(open->contents.data, open->contents.size);
    free(open->contents.data);
    return result;
}

void list_add(list *to, const void *item)
{
    if (to->count == to->capacity) {
        to->capacity = 2 * to->capacity + 4;
        void **items = NEW(void *, to->capacity);
        for (size_t i = 0; i < to->count; i++)
            items[i] = to->items[i];
        to->items = items;
    }
    to->items[to->count++] = (void *)item;
}

struct map_entry {
    const void *key, *value;
    UT_hash_handle hh;
};

static struct map_entry *find(const map *in, const void *key)
{
    struct map_entry *entry;
    HASH_FIND_PTR(in->entries, &key, entry);
    return entry;
}

void *map_get(const map *from, const void *key)
{
    struct map_entry *entry = find(from, key);
    return entry ? (void *)entry->value : NULL;
}

void map_set(map *in, const void *key, const void *value)
{
    struct map_entry *entry = find(in, key);
    if (!entry) {
        entry = NEW(struct map_entry, 1);
        entry->key = key;
        HASH_ADD_PTR(in->entries, key, entry);
    }
    entry->value = value;
}

const char *resource_path(const char *name)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        fail("the compiler cannot find its own file: %m");
    *strrchr(self, '/') = '\0';
    return format("%s/../lib/wootz/%s", self, name);
}
