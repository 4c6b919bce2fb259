/* Covers the cells that a sweep of bricks must update with tiles: boxes that one thread block or thread marches
 * through. */
#pragma once
#include "grid/voxels.h"
#include "lattice/kernels.h"

/* Returns an array of Box, in local coordinates. The tiles do not overlap, and start at whole bricks along x. None
 * crosses a multiple of `slab` along the case's last axis, and they are in order of those slabs. */
GArray *sweep_tiles_find(const Voxels *voxels, TileLimits limits, int slab);
