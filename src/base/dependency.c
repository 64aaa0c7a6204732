#include "base/dependency.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static XXH128_hash_t fingerprint(const bytes *contents)
{
    return contents ? XXH3_128bits(contents->data, contents->size) : (XXH128_hash_t){0};
}

void dependency_record(FILE *list, const char *path, const bytes *contents_or_null)
{
    XXH128_hash_t hash = fingerprint(contents_or_null);
    fwrite(&hash, sizeof hash, 1, list);
    fwrite(path, strlen(path) + 1, 1, list);
}

bool dependencies_unchanged(bytes list)
{
    for (size_t at = 0; at + sizeof(XXH128_hash_t) < list.size;) {
        const char *path = list.data + at + sizeof(XXH128_hash_t);
        bytes contents = {0};
        XXH128_hash_t hash = fingerprint(bytes_read_file(path, &contents) ? &contents : NULL);
        free(contents.data);
        if (memcmp(&hash, list.data + at, sizeof hash) != 0)
            return false;
        at += sizeof hash + strlen(path) + 1;
    }
    return true;
}
