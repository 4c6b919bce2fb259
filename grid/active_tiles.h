/* Builds the table of active tiles (lattice/active_tiles.h), which lets the sweep skip solid and absent cells. */
#pragma once
#include "grid/voxels.h"
#include "lattice/device.h"

/* Call this once the mask is final. The table is uploaded to the device, and the caller frees it. There is no table
 * unless more than 5% of the tiles are idle. */
ActiveTiles active_tiles_find(const Voxels *voxels, Device *device);
