/* A grid is a box of cells of one level. Level 0 has one, over the whole domain; each finer one lies within its parent.
 *
 * Its leaves are the cells that no finer ones cover: the leaves of all grids fill the domain once. Next to them lie
 * ghosts, which the coupling fills from the other level: two layers around the outside, and one inside each finer
 * grid. The rest of the box is absent. */
#pragma once
#include "lattice/cell_runs.h"

typedef struct {
  int level, parent;     /* the parent's index, or -1 */
  const char *region;    /* the name of a region of `refine` that the grid serves */
  Box extent;            /* in cells of its own level */
  CellRuns cover;        /* the cells of its parent that it replaces */
  CellRuns leaves, live; /* `live` is the leaves and the ghosts; neither set is made without refinement */
} Grid;

/* Returns whether the case has no refinement, so that every cell of this grid is a leaf. */
static inline bool grid_is_unrefined(const Grid *grid) { return !grid->leaves.runs; }
static inline bool grid_has_leaf(const Grid *grid, const int at[3]) {
  return grid_is_unrefined(grid) || cell_runs_holds(&grid->leaves, at);
}
static inline double grid_leaf_count(const Grid *grid) {
  return grid_is_unrefined(grid) ? box_cells(grid->extent) : grid->leaves.cells;
}
