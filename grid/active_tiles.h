/* Builds the table of lattice/active_tiles.h. */
#pragma once
#include "grid/voxels.h"
#include "lattice/device.h"

/* Once the cells are marked. */
ActiveTiles active_tiles_find(const Voxels *voxels, Device *device);
