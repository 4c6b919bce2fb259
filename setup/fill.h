/* Turns a formula that is true in a region into the share of each cell that the region fills. */
#pragma once
#include "setup/setup.h"

/* Returns a share for each place of the block's columns, halo included. Solid cells have theirs too. What lies between
 * the corners of one cell without touching any is lost. The block may have no bricks. The caller frees the array. */
float *fill_of_region(const GridSetup *grid, const Expression *where);
