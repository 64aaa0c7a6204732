// What the core asks of a back end. A back end has no policy: the core has validated every call,
// has put commands in order, and keeps what they use alive. Errors are reported through fail().
#pragma once

#include "base/abi.h"
#include "base/command_set.h"
#include "base/error.h"
#include "base/message.h"

#include <wootz/device.h>
#include <wootz/native.h>

enum { MOST_DEVICES = 64, BATCHES_IN_FLIGHT = 16, MOST_VARIANTS = 4 };

typedef struct device_description {
    char model[256];
    char target[16];
    char identity[128];                  // all else that its compiled code depends on
    const char *const *portable_targets; // whose code it runs, best first; ends with NULL
    uint64_t memory;
    uint32_t compute_units;
    size_t threadgroup_memory; // that a kernel may have, not counting slack
} device_description;

typedef enum command_kind {
    DISPATCH_COMMAND,
    WRITE_COMMAND,
    COPY_COMMAND,
    FILL_COMMAND,
    NATIVE_COMMAND,
    STAMP_COMMAND,
    WAIT_COMMAND
} command_kind;

// A batch is an array of these. It may be run in order, or in any order that respects `after` and
// moves nothing past a wait or a stamp.
typedef struct command {
    struct command *next;
    command_set after;
    command_kind kind;
    void *data; // a dispatch's arguments as base/abi.h lays them out, or the bytes to write
    size_t size;
    union {
        struct {
            void *programs[2]; // as plan() chose them
            kernel_grid grid;
            uint32_t threadgroup_size; // the dynamic part
        } dispatch;
        struct {
            uint64_t to, from;
            uint32_t word; // to fill with; unless its bytes are equal, the range is whole words
        } transfer;
        struct {
            wz_native_work *work;
            void *context;
        } native;
        struct {
            void *pair;
            bool is_end;
        } stamp;
        struct {
            void *queue;
            uint64_t serial; // already submitted
        } wait;
    };
} command;

// NULL is a stream too: CUDA's default one.
#define OWN_STREAM ((void *)-1)

typedef enum progress { IS_RUNNING, IS_COMPLETE, HAS_FAILED } progress;

typedef struct host_rows {
    bool is_upload;
    char *host;
    uint64_t address;
    size_t width, count, host_pitch, pitch;
} host_rows;

typedef struct backend {
    const char *name;
    bool is_numbered;       // its devices are name:0, name:1...
    bool reads_host_memory; // addresses are the host's own

    // What can be built ahead: the targets, best first and ending with NULL, and all that plan()
    // picks.
    const char *const *targets;
    unsigned variants[MOST_VARIANTS];

    // Returns how many devices there are. If none, fail() has said why.
    size_t (*enumerate)(device_description descriptions[MOST_DEVICES]);
    wz_status (*open)(unsigned ordinal, const device_description *description, void **device);

    // Memory starts as zeros, at a multiple of 256. Shared memory has the same address on the host.
    wz_status (*allocate)(void *device, size_t size, bool is_shared, uint64_t *address);
    void (*free)(void *device, uint64_t address, size_t size, bool is_shared);
    // For memory that the host cannot address, and NULL if there is none. It is done when this
    // returns.
    wz_status (*move)(void *device, const host_rows *rows);
    // Optional: lets the device use the host's own memory.
    wz_status (*attach)(void *device, void *memory, size_t size, bool is_read_only,
                        uint64_t *address);
    void (*detach)(void *device, void *memory);

    // A pair of times that commands set. They are read once both are, as nanoseconds_now() counts.
    wz_status (*create_stamps)(void *device, void **pair);
    void (*destroy_stamps)(void *device, void *pair);
    wz_status (*read_stamps)(void *device, void *pair, uint64_t times[2]);

    // Optional: turns the compiler's code into a malloc'd binary, which the core caches.
    wz_status (*assemble)(void *device, bytes code, bytes *binary);
    // `facts` is the head of the compiler's reply.
    wz_status (*load)(void *device, const json_t *facts, bytes code, void **program);
    void (*unload)(void *device, void *program);
    // Given variant zero, picks the variants for a grid: one for most groups, and one for those at
    // the edge in x. It may redraw groups that the kernel cannot see.
    void (*plan)(const void *program, kernel_grid *grid, unsigned variants[2]);

    // A queue lasts as long as the process, and runs batches in order. Serials count from 1, and
    // one is submitted only after that BATCHES_IN_FLIGHT before it was seen complete. With
    // `will_wait`, the caller waits next, so the work may be left for wait() to do.
    wz_status (*create_queue)(void *device, void *stream,
                              void **queue); // the user's stream, or OWN_STREAM
    wz_status (*submit)(void *queue, uint64_t serial, const command *first, bool will_wait);
    wz_status (*wait)(void *queue, uint64_t serial);
    progress (*query)(void *queue, uint64_t serial);
} backend;

extern const backend cuda_backend, cpu_backend, null_backend;

// host_stamps.c: a pair is two uint64_t.
wz_status create_host_stamps(void *device, void **pair);
void destroy_host_stamps(void *device, void *pair);
wz_status read_host_stamps(void *device, void *pair, uint64_t times[2]);

static inline bool has_equal_bytes(uint32_t word)
{
    return word == (word & 0xff) * 0x01010101u;
}

static inline uint32_t groups_for(uint32_t threads, uint32_t group_size)
{
    return threads / group_size + (threads % group_size != 0);
}
