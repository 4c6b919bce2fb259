/* The loops of conjugate gradients over the pores of a block. Include the back end's launch header first. */
#pragma once
#include "lattice/diffusion.h"

/* The new direction is the preconditioned residual, plus a share of the old direction. */
OPERATOR void turn_direction(const DiffusionArguments *a, size_t pore) {
  double *direction = a->direction + a->cell[pore];
  *direction = a->residual[pore] / a->conductance[pore] + a->box_correction[a->box[pore]] + a->kept * *direction;
}

/* A closed face needs no test: it is not in the conductance, and the value behind it is 0. */
OPERATOR void apply_laplacian(const DiffusionArguments *a, size_t pore, Tally *tally) {
  const double *own = a->direction + a->cell[pore];
  double outflow = a->conductance[pore] * *own;
  UNROLLED(axis, 3) {
    if (a->stride[axis]) outflow -= *(own - a->stride[axis]) + *(own + a->stride[axis]);
  }
  a->outflow[pore] = outflow;
  tally_wide(tally, 0, a->sum_gain * *own * outflow);
}

OPERATOR void advance_solution(const DiffusionArguments *a, size_t pore, Tally *tally) {
  const double residual = a->residual[pore] - a->step * a->outflow[pore];
  a->residual[pore] = residual;
  a->solution[pore] += a->step * a->direction[a->cell[pore]];
  tally_wide(tally, 0, a->sum_gain * residual * residual / a->conductance[pore]);
  tally_peak(tally, fabs(residual));
}

/* Adds the residuals to their boxes. Consecutive pores mostly share a box, and then one atomic addition. */
OPERATOR void collect_residuals(const DiffusionArguments *a, size_t item) {
  const size_t first = item * COLLECTED_PORES,
               end = first + COLLECTED_PORES < a->pores ? first + COLLECTED_PORES : a->pores;
  uint64_t sum = 0;
  for (size_t pore = first; pore < end; pore++) {
    sum += (uint64_t)(int64_t)(a->box_gain * a->residual[pore]);
    if (pore + 1 < end && a->box[pore + 1] == a->box[pore]) continue;
    atomic_add(&a->box_residual[a->box[pore]], sum);
    sum = 0;
  }
}

PARALLEL_FOR(diffusion_turn, DiffusionArguments, turn_direction)
PARALLEL_SUM(diffusion_apply, DiffusionArguments, apply_laplacian)
PARALLEL_SUM(diffusion_advance, DiffusionArguments, advance_solution)
PARALLEL_FOR(diffusion_collect, DiffusionArguments, collect_residuals)

#define DIFFUSION_KERNELS                                                                                              \
  { diffusion_turn, diffusion_apply, diffusion_advance, diffusion_collect }
