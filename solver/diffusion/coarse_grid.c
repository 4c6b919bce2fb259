/* A W-cycle with Gauss-Seidel smoothing. Each level joins two boxes along every axis, and adds their conductances. */
#include "solver/diffusion/coarse_grid.h"

#include <glib.h>

enum { MOST_BOXES = 1 << 15, LEAST_WIDTH = 2 };

/* A correction that is constant in each box is too stiff, so it is enlarged (Braess 1995). Below 2 the cycle
 * converges. */
#define OVERCORRECTION 1.7

typedef struct {
  double conductance[6], total; /* across the faces x-, x+, ... z+; and their sum with that to the end faces */
  uint16_t neighbour[6], parent;
} Cell;

struct CoarseGrid {
  size_t count;
  Cell *cells;
  CoarseGrid *coarser;
  double *sources, *concentrations; /* of the coarser grid */
};

BoxLayout box_layout(const Block *block) {
  for (int width = LEAST_WIDTH;; width *= 2) {
    BoxLayout layout = {width, .boxes = 1};
    for (int a = 0; a < 3; a++) {
      layout.count[a] = (block->domain[a] + width - 1) / width;
      layout.boxes *= (size_t)layout.count[a];
    }
    if (layout.boxes <= MOST_BOXES) return layout;
  }
}

CoarseGrid *coarse_grid_create(const int count[3], const double *conductances) {
  const BoxLayout halves = {2, {(count[0] + 1) / 2, (count[1] + 1) / 2, (count[2] + 1) / 2}};
  const int stride[3] = {1, count[0], count[0] * count[1]}, boxes = stride[2] * count[2],
            parents = halves.count[0] * halves.count[1] * halves.count[2];
  CoarseGrid *grid = g_new(CoarseGrid, 1);
  *grid = (CoarseGrid){(size_t)boxes, g_new0(Cell, boxes), NULL, g_new(double, parents), g_new(double, parents)};
  g_autofree double *joined = g_new0(double, (size_t)parents *BOX_CONDUCTANCES);
  for (int box = 0; box < boxes; box++) {
    const int at[3] = {box % count[0], box / stride[1] % count[1], box / stride[2]};
    const double *own = conductances + (size_t)box * BOX_CONDUCTANCES;
    Cell *cell = &grid->cells[box];
    cell->parent = box_of_cell(&halves, at);
    double *of_parent = joined + (size_t)cell->parent * BOX_CONDUCTANCES;
    cell->total += own[TO_ENDS];
    of_parent[TO_ENDS] += own[TO_ENDS];
    for (size_t a = 0; a < 3; a++) {
      if (count[a] == 1) continue;
      const bool is_last = at[a] == count[a] - 1;
      Cell *next = cell + (is_last ? -at[a] : 1) * (ptrdiff_t)stride[a];
      cell->neighbour[2 * a + 1] = (uint16_t)(next - grid->cells);
      next->neighbour[2 * a] = (uint16_t)box;
      cell->conductance[2 * a + 1] = next->conductance[2 * a] = own[a];
      cell->total += own[a];
      next->total += own[a];
      if (is_last || at[a] % 2) of_parent[a] += own[a];
    }
  }
  if (boxes > 1) grid->coarser = coarse_grid_create(halves.count, joined);
  return grid;
}

void coarse_grid_free(CoarseGrid *grid) {
  if (!grid) return;
  coarse_grid_free(grid->coarser);
  g_free(grid->cells);
  g_free(grid->sources);
  g_free(grid->concentrations);
  g_free(grid);
}

static double inflow(const Cell *cell, const double *concentrations) {
  double sum = 0;
  UNROLLED(face, 6) sum += cell->conductance[face] * concentrations[cell->neighbour[face]];
  return sum;
}

static void relax(const CoarseGrid *grid, size_t box, const double *sources, double *concentrations) {
  const Cell *cell = &grid->cells[box];
  if (cell->total > 0) concentrations[box] = (sources[box] + inflow(cell, concentrations)) / cell->total;
}

static void cycle(CoarseGrid *grid, const double *sources, double *concentrations) {
  for (size_t box = 0; box < grid->count; box++) relax(grid, box, sources, concentrations);
  if (!grid->coarser) return;
  memset(grid->sources, 0, grid->coarser->count * sizeof *grid->sources);
  for (size_t box = 0; box < grid->count; box++) {
    const Cell *cell = &grid->cells[box];
    if (cell->total > 0)
      grid->sources[cell->parent] += sources[box] + inflow(cell, concentrations) - cell->total * concentrations[box];
  }
  coarse_grid_solve(grid->coarser, grid->sources, grid->concentrations);
  cycle(grid->coarser, grid->sources, grid->concentrations);
  for (size_t box = 0; box < grid->count; box++) {
    const Cell *cell = &grid->cells[box];
    if (cell->total > 0) concentrations[box] += OVERCORRECTION * grid->concentrations[cell->parent];
  }
  for (size_t box = grid->count; box-- > 0;) relax(grid, box, sources, concentrations);
}

void coarse_grid_solve(CoarseGrid *grid, const double *sources, double *concentrations) {
  memset(concentrations, 0, grid->count * sizeof *concentrations);
  cycle(grid, sources, concentrations);
}
