/* Chooses the cells of another level that each ghost is filled from. */
#pragma once
#include "setup/setup.h"

/* Plans how the ghost cells of `filled` that lie in `layer` are filled from `source`. `layer` is a set of cells of the
 * coarser of the two grids. Adds the number of ghost cells that find no fluid to `orphans`. The caller frees the plan.
 * Collective. */
GhostPlan ghosts_plan(const GridSetup *filled, const GridSetup *source, const CellRuns *layer, uint64_t *orphans);
void ghosts_free(GhostPlan *plan);
