// The disk cache of compiled code. It lives in WOOTZ_CACHE_DIR, or else in the user's XDG cache
// folder, may be shared by any number of processes, and can be deleted at any time.
#ifndef WOOTZ_CACHE_H
#define WOOTZ_CACHE_H

#include <wootz/status.h>

// Counts since the process started, over all devices.
typedef struct wz_cache_counters {
    uint64_t compiles;        // steps that the compiler or a driver had to run
    uint64_t disk_hits;       // steps that the disk cache answered instead
    uint64_t memory_hits;     // calls of wz_library_pipeline that found their pipeline
    uint64_t compiler_starts; // of the wootz-compiler process
    uint64_t reserved[12];
} wz_cache_counters;

WZ_API wz_cache_counters wz_cache_get_counters(void);

typedef struct wz_cache_info {
    const char *path;
    uint64_t entries, size; // in bytes
    uint64_t size_limit;    // WOOTZ_CACHE_LIMIT, in MiB there
    uint64_t reserved[4];
} wz_cache_info;

// These fail where the cache's folder cannot be used. Compiling works all the same.
WZ_CHECKED wz_status wz_cache_get_info(wz_cache_info *info);
WZ_CHECKED wz_status wz_cache_clear(void);

#endif
