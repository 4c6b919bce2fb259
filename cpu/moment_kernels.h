/* The kernels of moment storage, besides the sweep, that the CPU runs on vectors of cells. */
#pragma once
#include "cpu/sweep.h"
#include "operators/directions.h"

/* Collides any cells, and sets their populations for one group of cells after another. The count is of whole groups. */
enum { GATHERED_CELLS = 16 };
typedef void CollideGathered(const LatticeView *view, const uint32_t *cells, int count,
                             scalar (*sent)[Q][GATHERED_CELLS]);
DECLARE_WIDTHS(CollideGathered, cpu_collide_gathered);

/* Returns a direction with its components along some axes multiplied by `factor`. */
OPERATOR int scaled_direction(int i, int axes, int factor) {
  if (!axes) return i;
  return direction(velocity(i, 0) * (axes & 1 ? factor : 1), velocity(i, 1) * (axes & 2 ? factor : 1),
                   velocity(i, 2) * (axes & 4 ? factor : 1));
}

typedef void CouplingKernel(size_t count, const CouplingArguments *a);
DECLARE_WIDTHS(CouplingKernel, cpu_pack_interface_cells);
DECLARE_WIDTHS(CouplingKernel, cpu_fill_from_donors);
DECLARE_WIDTHS(CouplingKernel, cpu_fill_from_children);
