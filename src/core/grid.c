#include "core/dispatch.h"

enum { DEFAULT_GROUP_THREADS = 256 };

static uint32_t clamp(uint64_t value, uint32_t most)
{
    return value < 1 ? 1 : value > most ? most : (uint32_t)value;
}

// Rows of at least a SIMD-group, so that neighbouring lanes touch neighbouring memory.
static void choose_group_size(const uint64_t threads[3], uint32_t budget, uint32_t size[3])
{
    uint32_t row = clamp(threads[0], budget < SIMD_WIDTH ? budget : SIMD_WIDTH);
    size[1] = clamp(threads[1], budget / row);
    size[2] = clamp(threads[2], budget / row / size[1]);
    size[0] = clamp(threads[0], budget / size[1] / size[2] / row * row);
}

static wz_status check_group_size(const uint64_t size[3], uint32_t most)
{
    if (!size[0] || !size[1] || !size[2])
        return fail(WZ_ERROR_INVALID, "a group of %llu x %llu x %llu has no threads",
                    (unsigned long long)size[0], (unsigned long long)size[1],
                    (unsigned long long)size[2]);
    if (size[0] > most || size[1] > most || size[2] > most || size[0] * size[1] * size[2] > most)
        return fail(
            WZ_ERROR_INVALID, "a group of %llu x %llu x %llu threads is past the limit of %u%s",
            (unsigned long long)size[0], (unsigned long long)size[1], (unsigned long long)size[2],
            most,
            most < MAX_GROUP_THREADS ? " that its [[max_total_threads_per_threadgroup]] sets" : "");
    return WZ_OK;
}

wz_status resolve_grid(const wz_grid *grid, uint32_t max_group_threads, kernel_grid *resolved)
{
    if (grid->unit != WZ_THREADS && grid->unit != WZ_GROUPS)
        return fail(WZ_ERROR_INVALID, "the grid must come from wz_threads or wz_groups");
    if (grid->group_size[0] | grid->group_size[1] | grid->group_size[2]) {
        TRY(check_group_size(grid->group_size, max_group_threads));
        for (int axis = 0; axis < 3; axis++)
            resolved->group_size[axis] = (uint32_t)grid->group_size[axis];
    } else if (grid->unit == WZ_GROUPS) {
        return fail(WZ_ERROR_INVALID, "a grid of groups needs a group size");
    } else {
        choose_group_size(grid->extent, clamp(max_group_threads, DEFAULT_GROUP_THREADS),
                          resolved->group_size);
    }
    for (int axis = 0; axis < 3; axis++) {
        uint64_t extent = grid->extent[axis],
                 each = grid->unit == WZ_GROUPS ? resolved->group_size[axis] : 1;
        if (extent > UINT32_MAX || extent * each > UINT32_MAX)
            return fail(WZ_ERROR_INVALID,
                        "the grid has %.0f threads in %c, and an axis takes at most %u",
                        (double)extent * (double)each, "xyz"[axis], UINT32_MAX);
        resolved->threads[axis] = (uint32_t)(extent * each);
        resolved->groups[axis] = groups_for(resolved->threads[axis], resolved->group_size[axis]);
    }
    uint64_t total;
    if (__builtin_mul_overflow((uint64_t)resolved->threads[0] * resolved->threads[1],
                               resolved->threads[2], &total))
        return fail(WZ_ERROR_INVALID, "the grid has more than 2^64 threads");
    return WZ_OK;
}
