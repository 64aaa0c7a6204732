// An entry is a file named by its key, which holds the value and then a checksum of both. It is
// written under another name and renamed, so readers in other processes see all of it or none.
// Entries are spread over 16 folders, each held to its share of the limit by dropping the least
// recently used, so that no write has to look at the whole cache.
#include "core/cache.h"

#include "base/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wootz/cache.h>

enum { FOLDER_COUNT = 16, DEFAULT_LIMIT_MIB = 1024, USE_RESOLUTION_SECONDS = 60, NAME_SIZE = 64 };

struct cache_counters cache_counters;

static struct {
    char path[PATH_MAX];
    const char *problem; // why it cannot be used
    uint64_t limit;
    atomic_flag has_warned;
} cache;

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

// Entries hold machine code, so a folder that anyone else could write to is not used.
static const char *problem_with(const char *folder)
{
    struct stat status;
    if (stat(folder, &status) || !S_ISDIR(status.st_mode))
        return "the folder cannot be made";
    return status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH)
               ? "other users can write to the folder"
               : NULL;
}

static void locate(void)
{
    const char *chosen = variable("WOOTZ_CACHE_DIR"), *xdg = variable("XDG_CACHE_HOME"),
               *home = variable("HOME");
    const char *limit = variable("WOOTZ_CACHE_LIMIT");
    cache.limit = (uint64_t)DEFAULT_LIMIT_MIB << 20;
    if (limit && strlen(limit) < 10 && !limit[strspn(limit, "0123456789")])
        cache.limit = strtoull(limit, NULL, 10) << 20;
    else if (limit)
        warn("WOOTZ_CACHE_LIMIT is \"%s\", which is not a number of MiB; using %d", limit,
             DEFAULT_LIMIT_MIB);
    if (!chosen && !xdg && !home) {
        cache.problem = "none of WOOTZ_CACHE_DIR, XDG_CACHE_HOME and HOME is set";
        return;
    }
    char path[PATH_MAX - NAME_SIZE];
    int length = snprintf(path, sizeof path, "%s%s/kernels-%u",
                          chosen ? chosen
                          : xdg  ? xdg
                                 : home,
                          chosen ? ""
                          : xdg  ? "/wootz"
                                 : "/.cache/wootz",
                          geteuid());
    if ((size_t)length < sizeof path)
        make_folders(path);
    if ((size_t)length >= sizeof path || !realpath(path, cache.path))
        snprintf(cache.path, sizeof cache.path, "%s", path);
    cache.problem =
        (size_t)length < sizeof path ? problem_with(cache.path) : "its path is too long";
}

// The folder may have been deleted since it was found, and even made again by someone else.
static const char *present_problem(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, locate);
    if (cache.problem || !problem_with(cache.path))
        return cache.problem;
    char path[PATH_MAX];
    make_folders(memcpy(path, cache.path, sizeof path));
    return problem_with(path);
}

static void warn_once(const char *problem)
{
    if (!atomic_flag_test_and_set(&cache.has_warned))
        warn("compiled kernels are not being kept in %s: %s", *cache.path ? cache.path : "a cache",
             problem);
}

cache_key cache_key_of(const bytes *fields, size_t count)
{
    cache_key pair[2] = {{0}};
    for (size_t i = 0; i < count; i++) {
        pair[1] = XXH3_128bits(fields[i].data, fields[i].size);
        pair[0] = XXH3_128bits(pair, sizeof pair);
    }
    return pair[0];
}

static cache_key checksum(cache_key key, bytes value)
{
    return cache_key_of((bytes[]){{(char *)&key, sizeof key}, value}, 2);
}

typedef char entry_path[PATH_MAX + NAME_SIZE];

static void folder_path(entry_path path, unsigned folder)
{
    snprintf(path, sizeof(entry_path), "%s/%x", cache.path, folder);
}

static void path_of(entry_path path, cache_key key, const char *suffix)
{
    snprintf(path, sizeof(entry_path), "%s/%x/%016llx%016llx%s", cache.path,
             (unsigned)(key.low64 % FOLDER_COUNT), (unsigned long long)key.high64,
             (unsigned long long)key.low64, suffix);
}

bool cache_get(cache_key key, bytes *value)
{
    entry_path path;
    bytes entry;
    if (present_problem() || (path_of(path, key, ""), !bytes_read_file(path, &entry)))
        return false;
    bool is_whole = entry.size >= sizeof key;
    if (is_whole) {
        entry.size -= sizeof key;
        cache_key expected = checksum(key, entry);
        is_whole = memcmp(&expected, entry.data + entry.size, sizeof expected) == 0;
    }
    if (!is_whole) {
        free(entry.data);
        return false;
    }
    struct stat status;
    if (!stat(path, &status) && time(NULL) - status.st_mtime > USE_RESOLUTION_SECONDS)
        utimensat(AT_FDCWD, path, NULL, 0);
    entry.data[entry.size] = '\0';
    *value = entry;
    return true;
}

typedef struct listed {
    char name[NAME_SIZE];
    struct timespec used;
    uint64_t size;
} listed;

static int newest_first(const void *first, const void *second)
{
    const struct timespec *a = &((const listed *)first)->used, *b = &((const listed *)second)->used;
    return a->tv_sec != b->tv_sec ? (a->tv_sec < b->tv_sec) - (a->tv_sec > b->tv_sec)
                                  : (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

// Keeps the newest entries that fit in `limit`, and adds them to `kept`.
static bool trim_folder(unsigned folder, uint64_t limit, wz_cache_info *kept)
{
    entry_path path;
    folder_path(path, folder);
    DIR *directory = opendir(path);
    if (!directory)
        return errno == ENOENT;
    listed *entries = NULL;
    size_t count = 0, capacity = 0;
    bool done = true;
    for (const struct dirent *file; done && (file = readdir(directory));) {
        struct stat status;
        if (strlen(file->d_name) >= NAME_SIZE ||
            fstatat(dirfd(directory), file->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
            !S_ISREG(status.st_mode))
            continue;
        listed *grown = count < capacity
                            ? entries
                            : reallocarray(entries, capacity = 2 * capacity + 64, sizeof *entries);
        if ((done = grown != NULL)) {
            entries = grown;
            entries[count] = (listed){.used = status.st_mtim, .size = (uint64_t)status.st_size};
            memcpy(entries[count++].name, file->d_name, strlen(file->d_name));
        }
    }
    if (count)
        qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0, total = 0; i < count; i++) {
        if ((total += entries[i].size) >= limit) {
            done &= !unlinkat(dirfd(directory), entries[i].name, 0) || errno == ENOENT;
        } else {
            kept->entries++;
            kept->size += entries[i].size;
        }
    }
    free(entries);
    closedir(directory);
    return done;
}

void cache_put(cache_key key, bytes value)
{
    const char *problem = present_problem();
    if (problem) {
        warn_once(problem);
        return;
    }
    unsigned folder = (unsigned)(key.low64 % FOLDER_COUNT);
    if (value.size + sizeof key >= cache.limit / FOLDER_COUNT)
        return;
    entry_path path, temporary;
    folder_path(path, folder);
    mkdir(path, 0700);
    path_of(path, key, "");
    path_of(temporary, key, ".XXXXXX");
    cache_key sum = checksum(key, value);
    int file = mkostemp(temporary, O_CLOEXEC);
    bool written = file >= 0 && bytes_write_descriptor(file, value) &&
                   bytes_write_descriptor(file, (bytes){(char *)&sum, sizeof sum});
    // Another process may trim the file before it has its name, which is no fault.
    if (file < 0 || close(file) || !written || (rename(temporary, path) && errno != ENOENT)) {
        warn_once(strerror(errno));
        unlink(temporary);
    }
    trim_folder(folder, cache.limit / FOLDER_COUNT, &(wz_cache_info){0});
}

static wz_status trim_all(uint64_t limit, wz_cache_info *kept)
{
    const char *problem = present_problem();
    if (problem)
        return fail(WZ_ERROR_NOT_FOUND, "there is no cache%s%s: %s", *cache.path ? " in " : "",
                    cache.path, problem);
    *kept = (wz_cache_info){.path = cache.path, .size_limit = cache.limit};
    for (unsigned folder = 0; folder < FOLDER_COUNT; folder++)
        if (!trim_folder(folder, limit, kept))
            return fail(WZ_ERROR_INVALID, "cannot go through the cache in %s: %s", cache.path,
                        strerror(errno));
    return WZ_OK;
}

wz_status wz_cache_get_info(wz_cache_info *info)
{
    REQUIRE(info);
    return trim_all(UINT64_MAX, info);
}

wz_status wz_cache_clear(void)
{
    return trim_all(0, &(wz_cache_info){0});
}

wz_cache_counters wz_cache_get_counters(void)
{
    return (wz_cache_counters){.compiles = cache_counters.compiles,
                               .disk_hits = cache_counters.disk_hits,
                               .memory_hits = cache_counters.memory_hits,
                               .compiler_starts = cache_counters.compiler_starts};
}
