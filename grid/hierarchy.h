/* From the regions of `refine` to grids that nest. Every rank works out the same ones. */
#pragma once
#include "geometry/scene.h"
#include "grid/grid.h"

typedef struct {
  Grid *grids; /* by rising level */
  int count;
} Hierarchy;

/* `units` and `cells` are those of level 0, and there is a scene for each level. A region whose box has more than
 * `most_cells` is refused. Free it either way. */
bool hierarchy_create(Hierarchy *hierarchy, const Case *c, Scene *const *scenes, const Units *units, const int cells[3],
                      double most_cells, Error *error);
void hierarchy_free(Hierarchy *hierarchy);
