/* Lays a block out in bricks (see Bricks in lattice/block.h), and tells which cells they hold. Host only. */
#pragma once
#include "lattice/cell_runs.h"
#include "lattice/device.h"
#include "lattice/segments.h"

/* Lays out the bricks that hold a cell of `set`, or a neighbour of one. The others read as absent. */
void bricks_lay_out_around(Block *block, const CellRuns *set);
/* Lays `block` out in the bricks that its mask needs, and returns the mask in that layout. A brick of solid or absent
 * cells alone is not stored. The block must have a halo along x. Its old tables and mask stay the caller's. */
uint8_t *bricks_lay_out_by_mask(Block *block, const uint8_t *mask);
/* Returns how many cells that layout would store. */
size_t bricks_cells_by_mask(const Block *block, const uint8_t *mask);
/* Returns a new mask in which the shared bricks are set, and every other cell is `value`. */
uint8_t *block_mask_create(const Block *block, uint8_t value);
void bricks_free(Block *block);
/* Returns the block with its tables on the device. */
Block block_upload(Device *device, const Block *block);

/* Narrows the range of local x from `low` to `high`, to one that holds all its stored cells in this row. */
void block_narrow_row(const Block *block, int y, int z, int *low, int *high);
/* The same for a box within the block, in global coordinates. The result is empty if none of its cells is stored. */
Box block_narrow_box(const Block *block, Box box);
/* Returns the range of indices that holds the stored cells from layer `first` to `last` along an axis. That must be the
 * last axis of the case. */
void block_layer_cells(const Block *block, int axis, int first, int last, size_t *begin, size_t *end);
