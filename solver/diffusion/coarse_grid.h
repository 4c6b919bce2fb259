/* Diffusion between boxes of cells, which corrects the long waves of the error. The grid is small, so every rank holds
 * all of it on the host, and gets the same bits. */
#pragma once
#include "lattice/block.h"

/* A box's conductances: to the next box along x, y and z, and to the end faces, where the concentration is fixed. */
enum { TO_ENDS = 3, BOX_CONDUCTANCES };

typedef struct {
  int width; /* of a box, in cells: a power of two */
  int count[3];
  size_t boxes; /* at most 65,536 */
} BoxLayout;

/* Chooses the boxes from the size of the whole domain alone. */
BoxLayout box_layout(const Block *block);

/* Returns the box that holds a global cell. */
static inline uint16_t box_of_cell(const BoxLayout *layout, const int at[3]) {
  const int shift = __builtin_ctz((unsigned)layout->width);
  return (uint16_t)((at[0] >> shift) + layout->count[0] * ((at[1] >> shift) + layout->count[1] * (at[2] >> shift)));
}

typedef struct CoarseGrid CoarseGrid;

/* `conductances` has BOX_CONDUCTANCES for each box. The box after the last of a row is the row's first. */
CoarseGrid *coarse_grid_create(const int count[3], const double *conductances);
void coarse_grid_free(CoarseGrid *grid);

/* Approximates the concentrations that these sources cause, by one cycle of multigrid. The cycle is linear and
 * symmetric, as conjugate gradients require. */
void coarse_grid_solve(CoarseGrid *grid, const double *sources, double *concentrations);
