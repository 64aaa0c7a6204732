// The CPU as a device: what it is, and its memory.
#include "backends/cpu/cpu.h"

#include <cpuid.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADGROUP_MEMORY = 256 << 10, MOST_THREADS = 1024, HUGE_PAGE = 2 << 20 };

static const char *const targets[] = {"cpu", NULL};

typedef struct registers {
    unsigned a, b, c, d;
} registers;

static registers cpuid(unsigned leaf, unsigned subleaf)
{
    registers r = {0};
    __get_cpuid_count(leaf, subleaf, &r.a, &r.b, &r.c, &r.d);
    return r;
}

static void describe_processor(device_description *description)
{
    registers brand[4] = {cpuid(0x80000002, 0), cpuid(0x80000003, 0), cpuid(0x80000004, 0)};
    const char *name = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(name);
    while (length && name[length - 1] == ' ')
        length--;
    snprintf(description->model, sizeof description->model, "%.*s", length, name);
    // The model and the feature bits, and whether the system saves the widest registers.
    registers basic = cpuid(1, 0), extended = cpuid(7, 0), more = cpuid(7, 1),
              amd = cpuid(0x80000001, 0);
    snprintf(description->identity, sizeof description->identity, "%x %x %x %x %x %x %x %x %x %d",
             basic.a, basic.c, basic.d, extended.b, extended.c, extended.d, more.a, more.d, amd.c,
             __builtin_cpu_supports("avx512f") != 0);
}

static unsigned thread_count(void)
{
    const char *chosen = getenv("WOOTZ_CPU_THREADS");
    char *end;
    long count = chosen && *chosen ? strtol(chosen, &end, 10) : 0;
    if (count >= 1 && count <= MOST_THREADS && !*end)
        return (unsigned)count;
    if (chosen && *chosen)
        warn("WOOTZ_CPU_THREADS is \"%s\", which is not a number from 1 to %d", chosen,
             MOST_THREADS);
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? MOST_THREADS
                                                          : (unsigned)CPU_COUNT(&allowed);
}

static size_t enumerate(device_description descriptions[MOST_DEVICES])
{
    if (!__builtin_cpu_supports("x86-64-v3")) {
        set_error("the CPU back end needs AVX2 and FMA (x86-64-v3)");
        return 0;
    }
    const char *target = getenv("WOOTZ_TARGET");
    device_description *d = descriptions;
    *d = (device_description){.memory = (uint64_t)sysconf(_SC_PHYS_PAGES) *
                                        (uint64_t)sysconf(_SC_PAGESIZE),
                              .portable_targets = targets,
                              .compute_units = thread_count(),
                              .threadgroup_memory = THREADGROUP_MEMORY};
    snprintf(d->target, sizeof d->target, "%s",
             target && strcmp(target, "cpu") == 0 ? "cpu" : "host");
    describe_processor(d);
    return 1;
}

static wz_status open_device(unsigned ordinal, const device_description *description, void **device)
{
    pool *p;
    TRY(pool_create(description->compute_units, &p));
    *device = p;
    return WZ_OK;
}

static wz_status allocate(void *device, size_t size, bool is_shared, uint64_t *address)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return fail(WZ_ERROR_MEMORY, "%s", strerror(errno));
    if (size >= HUGE_PAGE)
        madvise(memory, size, MADV_HUGEPAGE);
    *address = (uintptr_t)memory;
    return WZ_OK;
}

static void free_memory(void *device, uint64_t address, size_t size, bool is_shared)
{
    munmap(host_pointer(address), size);
}

const backend cpu_backend = {
    .name = "cpu",
    .reads_host_memory = true,
    .targets = targets,
    .variants = {0, 16, 8, 1},
    .enumerate = enumerate,
    .open = open_device,
    .allocate = allocate,
    .free = free_memory,
    .create_stamps = create_host_stamps,
    .destroy_stamps = destroy_host_stamps,
    .read_stamps = read_host_stamps,
    .load = cpu_load,
    .unload = cpu_unload,
    .plan = cpu_plan,
    .create_queue = cpu_create_queue,
    .submit = cpu_submit,
    .wait = cpu_wait,
    .query = cpu_query,
};
