/* Chooses the cells of another level that each ghost is filled from. */
#pragma once
#include "setup/setup.h"

/* Of the cells of `filled` that lie in `layer`, a zone of the coarser of the two grids. Adds those that find no fluid
 * to `orphans`. Collective. */
GhostPlan ghosts_plan(const GridSetup *filled, const GridSetup *source, const CellRuns *layer, uint64_t *orphans);
void ghosts_free(GhostPlan *ghost_plan);
