/* Chooses the cells of another level that each ghost is filled from. */
#pragma once
#include "grid/cell_runs.h"
#include "setup/level_interface.h"

/* Of the cells of `filled` that lie in `layer`, a zone of the coarser of the two grids. Adds those that find no fluid
 * to `orphans`. Collective. */
GhostPlan ghosts_plan(const Setup *filled, const Setup *source, const CellRuns *layer, uint64_t *orphans);
void ghosts_free(GhostPlan *ghost_plan);
