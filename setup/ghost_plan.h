/* Chooses the cells of another level that each ghost is filled from. */
#pragma once
#include "grid/cell_runs.h"
#include "setup/level_interface.h"

/* Of the cells of `filled` that lie in `layer`, a zone of the coarser of the two grids. Adds those that find no fluid
 * to `orphans`. Collective. */
Filling ghosts_plan(const Setup *filled, const Setup *source, const Zone *layer, uint64_t *orphans);
void ghosts_free(Filling *filling);
