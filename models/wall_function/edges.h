/* Finds the sharp convex edges at which a boundary layer leaves its wall, by probing the true surface with rays. */
#pragma once
#include "models/wall_function/kernels.h"
#include "models/wall_function/patches.h"

/* Returns how a patch's cell lies behind the nearest such edge. The share is 0 if there is none. */
Lee edge_lee(const GridSetup *grid, const ModelledPatch *patch);
