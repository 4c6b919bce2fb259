/* Builds the hierarchy of grids from the regions of `refine`. Every rank works out the same grids. */
#pragma once
#include "geometry/scene.h"
#include "grid/grid.h"

typedef struct {
  Grid *grids; /* from the coarsest level to the finest */
  int count;
} Hierarchy;

/* `units` and `cells` are those of level 0, and `scenes` has one scene for each level. A region whose box has more than
 * `most_cells` cells is refused. The caller frees the hierarchy even after an error. */
bool hierarchy_create(Hierarchy *hierarchy, const Case *c, Scene *const *scenes, const Units *units, const int cells[3],
                      double most_cells, bool models_walls, Error *error);
void hierarchy_free(Hierarchy *hierarchy);
