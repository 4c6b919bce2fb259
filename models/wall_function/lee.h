/* Finds where a boundary layer may separate although the cells would follow the wall: behind sharp convex edges, and on
 * the back of a round body. */
#pragma once
#include "models/wall_function/kernels.h"
#include "models/wall_function/patches.h"

Lee lee_find(const GridSetup *grid, const ModelledPatch *patch);
