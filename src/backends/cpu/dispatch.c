// Runs a grid's threadgroups, on the pool where that pays.
#include "backends/cpu/cpu.h"

#include <xmmintrin.h>

enum {
    WORTH_SHARING_NANOSECONDS = 6000,
    GROUPS_PER_THREAD = 16, // of redrawn groups, so that uneven work balances
    NARROWEST_ROW = 8,
    // A thread's scratch is the cpu_group and readable bytes, the threadgroup memory, more readable
    // bytes, and the frames.
    SCRATCH_SLACK = CPU_READABLE_AFTER_GROUP + 128,
    IEEE_CONTROL = 0x1f80, // MXCSR: round to nearest, keep denormals, no traps
};

static uint32_t least(uint64_t a, uint64_t b)
{
    return (uint32_t)(a < b ? a : b);
}

// Long rows suit vectors and caches better than the user's tiles.
static void redraw_groups(kernel_grid *grid, unsigned pool_size)
{
    double wanted = (double)grid->threads[0] * grid->threads[1] * grid->threads[2] /
                    (pool_size * GROUPS_PER_THREAD);
    uint32_t budget = wanted >= (double)MAX_GROUP_THREADS
                          ? MAX_GROUP_THREADS
                          : (uint32_t)align_up((size_t)wanted + 1, SIMD_WIDTH);
    uint32_t *size = grid->group_size;
    size[0] = least(grid->threads[0], budget);
    bool stacks_rows = size[0] % SIMD_WIDTH == 0 || size[0] < SIMD_WIDTH / 2;
    size[1] = stacks_rows ? least(grid->threads[1], budget / size[0]) : 1;
    size[2] = stacks_rows ? least(grid->threads[2], budget / size[0] / size[1]) : 1;
    for (int axis = 0; axis < 3; axis++)
        grid->groups[axis] = groups_for(grid->threads[axis], size[axis]);
}

void cpu_plan(const void *variant_zero, kernel_grid *grid, unsigned variants[2])
{
    const cpu_program *program = variant_zero;
    if (!program->knows_groups)
        redraw_groups(grid, program->pool_size);
    if (least(grid->group_size[1], grid->threads[1]) == 1 &&
        least(grid->group_size[2], grid->threads[2]) == 1)
        return;
    uint32_t full = least(grid->group_size[0], grid->threads[0]), edge = grid->threads[0] % full;
    unsigned width = least(full & -full, SIMD_WIDTH);
    width = width < NARROWEST_ROW ? 1 : width;
    variants[0] = width == SIMD_WIDTH ? 0 : width;
    variants[1] = edge % width ? 1 : variants[0];
}

typedef struct grid_job {
    job job;
    const command *command;
    size_t frames_offset;
} grid_job;

static void place_on_axis(cpu_group *group, int axis, uint32_t position)
{
    const kernel_grid *grid = &group->grid;
    group->position[axis] = position;
    group->origin[axis] = position * grid->group_size[axis];
    uint32_t size = least(grid->group_size[axis], grid->threads[axis] - group->origin[axis]);
    if (size == group->size[axis])
        return;
    group->size[axis] = size;
    group->thread_count = group->size[0] * group->size[1] * group->size[2];
    if (axis < 2)
        group->reciprocal[axis] = ((1u << CPU_RECIPROCAL_BITS) + size - 1) / size;
}

static void run_groups(const job *work, uint64_t first, uint64_t end, char *memory)
{
    const grid_job *j = (const grid_job *)work;
    const kernel_grid *grid = &j->command->dispatch.grid;
    cpu_kernel *entries[] = {((cpu_program *)j->command->dispatch.programs[0])->entry,
                             ((cpu_program *)j->command->dispatch.programs[1])->entry};
    cpu_group *group = (cpu_group *)memory;
    *group = (cpu_group){.grid = *grid};
    uint64_t rest = first;
    for (int axis = 0; axis < 3; rest /= grid->groups[axis++])
        place_on_axis(group, axis, (uint32_t)(rest % grid->groups[axis]));

    // The program may have been built to flush denormals.
    unsigned control = _mm_getcsr();
    _mm_setcsr(IEEE_CONTROL);
    for (uint64_t i = first; i < end; i++) {
        entries[group->size[0] < grid->group_size[0]](
            j->command->data, group, memory + SCRATCH_SLACK, memory + j->frames_offset);
        for (int axis = 0; axis < 3; axis++) {
            uint32_t next = group->position[axis] + 1;
            place_on_axis(group, axis, next < grid->groups[axis] ? next : 0);
            if (group->position[axis])
                break;
        }
    }
    _mm_setcsr(control);
}

// Starts alone on what looks small, and stops as soon as the clock says otherwise.
static void run_while_brief(job *work, char *memory, uint64_t started)
{
    for (uint64_t count = 1; work->first < work->end; count *= 4) {
        uint64_t end = work->end - work->first < count ? work->end : work->first + count;
        work->run(work, work->first, end, memory);
        work->first = end;
        if (end < work->end &&
            nanoseconds_now() - started > 2 * (uint64_t)WORTH_SHARING_NANOSECONDS)
            return;
    }
}

static grid_job job_for(const command *dispatch)
{
    const kernel_grid *grid = &dispatch->dispatch.grid;
    const cpu_program *program = dispatch->dispatch.programs[0],
                      *edge = dispatch->dispatch.programs[1];
    size_t frames =
        program->has_barriers
            ? groups_for(grid->group_size[0] * grid->group_size[1] * grid->group_size[2],
                         SIMD_WIDTH)
            : 1;
    size_t frames_offset = SCRATCH_SLACK + align_up(program->threadgroup_size, 64) +
                           align_up(dispatch->dispatch.threadgroup_size, 64) + SCRATCH_SLACK;
    size_t frame_size =
        program->frame_size > edge->frame_size ? program->frame_size : edge->frame_size;
    uint64_t groups = (uint64_t)grid->groups[0] * grid->groups[1] * grid->groups[2];
    return (grid_job){{run_groups, 0, groups, frames_offset + frames * frame_size + SCRATCH_SLACK},
                      dispatch,
                      frames_offset};
}

static float threads_of(const command *dispatch)
{
    const uint32_t *threads = dispatch->dispatch.grid.threads;
    return (float)threads[0] * (float)threads[1] * (float)threads[2];
}

static bool looks_brief(const command *dispatch)
{
    cpu_program *program = dispatch->dispatch.programs[0];
    float expected = threads_of(dispatch) *
                     atomic_load_explicit(&program->nanoseconds_per_thread, memory_order_relaxed);
    return expected > 0 && expected < (float)WORTH_SHARING_NANOSECONDS;
}

static void note_time(const command *dispatch, uint64_t nanoseconds)
{
    cpu_program *program = dispatch->dispatch.programs[0];
    atomic_store_explicit(&program->nanoseconds_per_thread,
                          (float)nanoseconds / threads_of(dispatch), memory_order_relaxed);
}

wz_status cpu_dispatch(pool *p, const command *dispatch, scratch *own)
{
    grid_job work = job_for(dispatch);
    TRY(scratch_reserve(own, work.job.scratch_size));
    if (work.job.end == 1 || pool_size(p) == 1) {
        run_groups(&work.job, 0, work.job.end, own->memory);
        return WZ_OK;
    }

    uint64_t started = nanoseconds_now();
    if (looks_brief(dispatch))
        run_while_brief(&work.job, own->memory, started);
    if (work.job.first < work.job.end)
        TRY(pool_run(p, &work.job, own));
    note_time(dispatch, nanoseconds_now() - started);
    return WZ_OK;
}

unsigned cpu_count_independent(const pool *p, const command *first, unsigned place)
{
    command_set members = {0};
    unsigned count = 0;
    for (const command *c = first; c && c->kind == DISPATCH_COMMAND && pool_size(p) > 1;
         c = c->next) {
        const uint32_t *groups = c->dispatch.grid.groups;
        if (sets_meet(&c->after, &members) ||
            !((groups[0] | groups[1] | groups[2]) == 1 || looks_brief(c)))
            break;
        set_add(&members, place + count++);
    }
    return count ? count : 1;
}

typedef struct dispatches_job {
    job job;
    const command *commands;
} dispatches_job;

static void run_dispatches(const job *work, uint64_t first, uint64_t end, char *memory)
{
    for (uint64_t i = first; i < end; i++) {
        grid_job one = job_for(&((const dispatches_job *)work)->commands[i]);
        run_groups(&one.job, 0, one.job.end, memory);
    }
}

// The first runs as any dispatch does, and shows whether the rest are worth waking the pool for.
wz_status cpu_dispatch_together(pool *p, const command *first, unsigned count, scratch *own)
{
    uint64_t started = nanoseconds_now();
    TRY(cpu_dispatch(p, first, own));
    dispatches_job work = {{run_dispatches, 1, count}, first};
    if (count == 2 || (nanoseconds_now() - started) * (count - 1) < WORTH_SHARING_NANOSECONDS) {
        for (unsigned i = 1; i < count; i++)
            TRY(cpu_dispatch(p, &first[i], own));
        return WZ_OK;
    }
    for (unsigned i = 1; i < count; i++) {
        size_t size = job_for(&first[i]).job.scratch_size;
        work.job.scratch_size = size > work.job.scratch_size ? size : work.job.scratch_size;
    }
    return pool_run(p, &work.job, own);
}
