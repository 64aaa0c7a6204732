// Fits Metal's grids to CUDA's, which are smaller and have no partial blocks, by launching in
// pieces.
#include "backends/cuda/cuda.h"

static const uint32_t most_blocks[3] = {INT32_MAX, 65535, 65535};
enum { MOST_THREADS_IN_Z = 64 };

static uint32_t product(const uint32_t size[3])
{
    return size[0] * size[1] * size[2];
}

void cuda_plan(const void *program, kernel_grid *grid, unsigned variants[2])
{
    uint32_t threads = product(grid->group_size);
    if (grid->group_size[2] > MOST_THREADS_IN_Z)
        variants[0] = MAX_GROUP_THREADS | CUDA_FLAT_BLOCK;
    else if (threads > ((const cuda_program *)program)->max_threads)
        variants[0] = threads > MAX_GROUP_THREADS / 2 ? MAX_GROUP_THREADS : MAX_GROUP_THREADS / 2;
    variants[1] = variants[0];
}

// Sets the size of the piece's blocks on one axis, and returns how many it has there.
static uint32_t cut_piece(cuda_launch *header, int axis, bool is_clipped)
{
    const kernel_grid *grid = &header->grid;
    uint32_t size = grid->group_size[axis],
             whole = is_clipped ? grid->groups[axis] : grid->threads[axis] / size;
    uint32_t left = whole - header->first[axis];
    header->block[axis] = left ? size : grid->threads[axis] % size;
    return !left ? 1 : left < most_blocks[axis] ? left : most_blocks[axis];
}

CUresult cuda_launch_grid(const command *dispatch, CUstream stream)
{
    const cuda_program *program = dispatch->dispatch.programs[0];
    cuda_launch *header = dispatch->data;
    *header = (cuda_launch){.grid = dispatch->dispatch.grid};
    for (;;) {
        uint32_t blocks[3];
        for (int axis = 0; axis < 3; axis++)
            blocks[axis] = cut_piece(header, axis, program->clipped_axes >> axis & 1);
        const uint32_t flat[3] = {product(header->block), 1, 1},
                       *threads =
                           header->grid.group_size[2] > MOST_THREADS_IN_Z ? flat : header->block;
        CUresult result =
            cuda.launch(program->function, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
                        threads[2], program->dynamic_start + dispatch->dispatch.threadgroup_size,
                        stream, (void *[]){header}, NULL);
        int axis = 0;
        while (axis < 3 && (header->first[axis] += blocks[axis]) == header->grid.groups[axis])
            header->first[axis++] = 0;
        if (result || axis == 3)
            return result;
    }
}
