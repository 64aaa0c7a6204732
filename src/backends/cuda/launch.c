// Fits Metal's grids to CUDA's, which are smaller in y and z and have no partial blocks.
#include "backends/cuda/cuda.h"

static const uint32_t most_blocks[3] = {INT32_MAX, 65535, 65535};
enum { MOST_THREADS_IN_Z = 64 };

static uint32_t group_threads(const kernel_grid *grid)
{
    return grid->group_size[0] * grid->group_size[1] * grid->group_size[2];
}

void cuda_plan(const void *program, kernel_grid *grid, unsigned variants[2])
{
    uint32_t threads = group_threads(grid);
    if (threads > ((const cuda_program *)program)->max_threads)
        variants[0] = variants[1] = threads > MAX_GROUP_THREADS / 2 ? MAX_GROUP_THREADS : MAX_GROUP_THREADS / 2;
}

static enum cuda_layout choose_layout(const kernel_grid *grid, bool cooperates)
{
    enum cuda_layout layout = CUDA_WHOLE_GROUPS;
    for (int axis = 0; axis < 3; axis++) {
        if (grid->groups[axis] > most_blocks[axis] || (axis == 2 && grid->group_size[2] > MOST_THREADS_IN_Z))
            return CUDA_REMAPPED;
        // Metal packs a partial group's threads into SIMD-groups. Clipping an axis does the same only
        // if no later axis has more than one thread.
        if (layout == CUDA_CLIPPED && cooperates && grid->group_size[axis] > 1)
            return CUDA_REMAPPED;
        if (grid->threads[axis] % grid->group_size[axis])
            layout = CUDA_CLIPPED;
    }
    return layout;
}

static CUresult launch(const command *c, CUstream stream, const uint32_t blocks[3], const uint32_t threads[3])
{
    const cuda_program *program = c->dispatch.programs[0];
    return cuda.launch(program->function, blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2],
                       program->dynamic_start + c->dispatch.threadgroup_size, stream, (void *[]){c->data}, NULL);
}

// The longest axis takes CUDA's x, and what still does not fit is launched in pieces.
static CUresult launch_remapped(const command *c, CUstream stream, cuda_launch *header)
{
    const uint32_t *groups = header->grid.groups, threads[3] = {group_threads(&header->grid), 1, 1};
    uint32_t longest = groups[1] > groups[0] ? 1 : 0;
    longest = groups[2] > groups[longest] ? 2 : longest;
    for (uint32_t axis = 0; axis < 3; axis++)
        header->axis[axis] = axis == longest ? 0 : axis == 0 ? longest : axis;
    for (;;) {
        uint32_t blocks[3];
        for (int axis = 0; axis < 3; axis++) {
            uint32_t left = groups[axis] - header->first[axis], most = most_blocks[header->axis[axis]];
            blocks[header->axis[axis]] = left < most ? left : most;
        }
        CUresult result = launch(c, stream, blocks, threads);
        int axis = 0;
        while (axis < 3 && (header->first[axis] += blocks[header->axis[axis]]) == groups[axis])
            header->first[axis++] = 0;
        if (result || axis == 3)
            return result;
    }
}

CUresult cuda_launch_grid(const command *dispatch, CUstream stream)
{
    const kernel_grid *grid = &dispatch->dispatch.grid;
    cuda_launch *header = dispatch->data;
    *header = (cuda_launch){.grid = *grid, .layout = choose_layout(grid, ((const cuda_program *)dispatch->dispatch.programs[0])->cooperates)};
    return header->layout == CUDA_REMAPPED ? launch_remapped(dispatch, stream, header) : launch(dispatch, stream, grid->groups, grid->group_size);
}
