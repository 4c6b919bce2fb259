/* Starts each fluid cell at its equilibrium plus the viscous stress of the initial flow,
 *   P_ab = -tau (d_a u_b + d_b u_a) / 3,
 * without which the first steps would lose energy that depends on tau. */
#pragma once
#include "operators/hermite.h"

OPERATOR scalar initial_derivative(const double *point, size_t stride, int component) {
  const double difference = 0.5 * (point[4 * stride + 1 + (size_t)component] - (point - 4 * stride)[1 + component]);
  return fabs(difference) < 1 ? R(difference) : 0; /* a formula need not hold outside the domain */
}

OPERATOR void initialise_cell(const InitialArguments *a, size_t item) {
  const LatticeView *view = &a->view;
  int at[3];
  cell_set_coordinates(&a->cells, cell_set_place(&a->cells, item), at);
  const uint8_t mask = view->mask[block_index(&view->block, at[0], at[1], at[2])];
  if (!mask_is_fluid(mask)) return;
  const double *point = a->flow;
  UNROLLED(axis, 3) point += 4 * a->stride[axis] * (size_t)(at[axis] - a->cells.start[axis] + 1);

  const Relaxation r = cell_relaxation(view, mask, ALL_FEATURES);
  const scalar viscous = -r.tau * R(1.0 / 3);
  Flow flow;
  flow.excess = R(point[0]);
  FOR_EACH_AXIS(axis) {
    flow.velocity[axis] = R(point[1 + axis]) - R(0.5) * r.acceleration[axis];
    flow.normal[axis] = R(2) * viscous * initial_derivative(point, a->stride[axis], axis);
  }
  FOR_EACH_SHEAR(s) {
    flow.shear[s] = viscous * (initial_derivative(point, a->stride[shear_row(s)], shear_column(s)) +
                               initial_derivative(point, a->stride[shear_column(s)], shear_row(s)));
  }
  const Hermite series = hermite_of(&flow, 1);
  set_series(view, block_index(&view->block, at[0], at[1], at[2]), &series);
}
PARALLEL_FOR(initialise, InitialArguments, initialise_cell)
