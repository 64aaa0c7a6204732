// Fits Metal's grids to CUDA's, which are smaller and have no partial blocks, by launching in
// pieces.
#include "backends/cuda/cuda.h"

#include <string.h>

static const uint32_t most_blocks[3] = {INT32_MAX, 65535, 65535};
enum { MOST_THREADS_IN_Z = 64 };

// Starting early saves about a microsecond, and costs each block a little.
enum { MOST_EARLY_BLOCKS = 4096 };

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

// Sets the size of the piece's blocks on each axis, and how many it has there.
static void cut_piece(const command *dispatch, uint32_t blocks[3])
{
    const cuda_program *program = dispatch->dispatch.programs[0];
    cuda_launch *header = dispatch->data;
    const kernel_grid *grid = &header->grid;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = grid->group_size[axis], whole = program->clipped_axes >> axis & 1
                                                            ? grid->groups[axis]
                                                            : grid->threads[axis] / size;
        uint32_t left = whole - header->first[axis];
        header->block[axis] = left ? size : grid->threads[axis] % size;
        blocks[axis] = !left ? 1 : left < most_blocks[axis] ? left : most_blocks[axis];
    }
}

bool cuda_first_piece(const command *dispatch)
{
    uint32_t blocks[3];
    const cuda_program *program = dispatch->dispatch.programs[0];
    const uint32_t *groups = dispatch->dispatch.grid.groups;
    bool is_small = (double)groups[0] * groups[1] * groups[2] <= (double)MOST_EARLY_BLOCKS;
    *(cuda_launch *)dispatch->data = (cuda_launch){
        .grid = dispatch->dispatch.grid, .starts_early = program->can_start_early && is_small};
    cut_piece(dispatch, blocks);
    return memcmp(blocks, groups, sizeof blocks) == 0;
}

CUDA_KERNEL_NODE_PARAMS cuda_piece(const command *dispatch)
{
    const cuda_program *program = dispatch->dispatch.programs[0];
    const cuda_launch *header = dispatch->data;
    uint32_t blocks[3];
    cut_piece(dispatch, blocks);
    const uint32_t flat[3] = {product(header->block), 1, 1},
                   *threads = header->grid.group_size[2] > MOST_THREADS_IN_Z ? flat : header->block;
    return (CUDA_KERNEL_NODE_PARAMS){program->function,
                                     blocks[0],
                                     blocks[1],
                                     blocks[2],
                                     threads[0],
                                     threads[1],
                                     threads[2],
                                     program->dynamic_start + dispatch->dispatch.threadgroup_size,
                                     (void **)&dispatch->data};
}

static CUresult launch(const CUDA_KERNEL_NODE_PARAMS *p, bool starts_early, CUstream stream)
{
    if (!starts_early)
        return cuda.launch(p->func, p->gridDimX, p->gridDimY, p->gridDimZ, p->blockDimX,
                           p->blockDimY, p->blockDimZ, p->sharedMemBytes, stream, p->kernelParams,
                           NULL);
    CUlaunchAttribute early = {.id = DRIVER_PROGRAMMATIC_LAUNCH,
                               .value.programmaticStreamSerializationAllowed = 1};
    return cuda.launch_with(&(CUlaunchConfig){p->gridDimX, p->gridDimY, p->gridDimZ, p->blockDimX,
                                              p->blockDimY, p->blockDimZ, p->sharedMemBytes, stream,
                                              &early, 1},
                            p->func, p->kernelParams, NULL);
}

CUresult cuda_launch_grid(const command *dispatch, CUstream stream)
{
    cuda_launch *header = dispatch->data;
    for (;;) {
        CUDA_KERNEL_NODE_PARAMS piece = cuda_piece(dispatch);
        CUresult result = launch(&piece, header->starts_early, stream);
        const uint32_t blocks[3] = {piece.gridDimX, piece.gridDimY, piece.gridDimZ};
        int axis = 0;
        while (axis < 3 && (header->first[axis] += blocks[axis]) == header->grid.groups[axis])
            header->first[axis++] = 0;
        if (result || axis == 3)
            return result;
    }
}
