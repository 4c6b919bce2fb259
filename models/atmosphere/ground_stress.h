/* The stress of the eddies near the ground that are too small for the cells. */
#pragma once
#include "setup/setup.h"

/* Returns the block's GroundCells. The caller frees the array. */
GArray *ground_stress_cells(const GridSetup *grid);
