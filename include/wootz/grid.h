// Grids: how many threads a dispatch has, and how they are grouped.
//
//   wz_threads(n)                                 n threads, in groups of a default size
//   wz_group_size(wz_threads(1920, 1080), 16, 16) groups at the edges are partial
//   wz_group_size(wz_groups(rows), 256)           whole groups
#ifndef WOOTZ_GRID_H
#define WOOTZ_GRID_H

#include <wootz/status.h>

typedef enum wz_grid_unit { WZ_THREADS = 1, WZ_GROUPS } wz_grid_unit;

// Make it with the macros, which set the axes that are left out to 1. An extent of zero is an empty
// grid, and a dispatch of it does nothing.
typedef struct wz_grid {
    wz_grid_unit unit;
    uint64_t extent[3];
    uint64_t group_size[3]; // all zero for the default, which only a grid of threads has
} wz_grid;

static inline wz_grid wz_grid_of(wz_grid_unit unit, uint64_t x, uint64_t y, uint64_t z)
{
    wz_grid grid = {unit, {x, y, z}, {0, 0, 0}};
    return grid;
}

static inline wz_grid wz_grid_grouped(wz_grid grid, uint64_t x, uint64_t y, uint64_t z)
{
    grid.group_size[0] = x;
    grid.group_size[1] = y;
    grid.group_size[2] = z;
    return grid;
}

#define WZ_THREE_AXES(x, y, z, ...) (uint64_t)(x), (uint64_t)(y), (uint64_t)(z)
#define wz_threads(...) wz_grid_of(WZ_THREADS, WZ_THREE_AXES(__VA_ARGS__, 1, 1, 1))
#define wz_groups(...) wz_grid_of(WZ_GROUPS, WZ_THREE_AXES(__VA_ARGS__, 1, 1, 1))
#define wz_group_size(grid, ...) wz_grid_grouped(grid, WZ_THREE_AXES(__VA_ARGS__, 1, 1, 1))

#endif
