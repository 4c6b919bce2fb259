/* What each cell adds to the flow's totals. */
#pragma once
#include "lattice/totals.h"
#include "operators/relaxation.h"

typedef struct {
  real excess, velocity[D], speed_squared, dissipation;
} CellStatistics;

/* The strain is S = -3 P / (2 tau) and the dissipation is 2 nu S:S. Here nu = (tau - 1/2) / 3 includes any eddy
 * viscosity. */
OPERATOR CellStatistics cell_statistics(const Flow *flow, const Relaxation *r) {
  CellStatistics cell;
  cell.excess = flow->excess;
  FOR_EACH_AXIS(a) cell.velocity[a] = fluid_velocity(flow, r, a);
  cell.speed_squared = dot(cell.velocity, cell.velocity);
  const real tau = viscous_time(flow, r), rate = reciprocal(tau);
  cell.dissipation = R(1.5) * (tau - R(0.5)) * rate * rate * stress_squared(flow);
  return cell;
}

OPERATOR void tally_cell(Tally *tally, scalar excess, const scalar u[D], scalar speed_squared, scalar dissipation) {
  /* The test is negated so that NaN counts as broken. No valid flow is faster than one cell per step. */
  if (!(speed_squared < R(1) && excess > R(-3) && excess < R(3) && dissipation < R(1e6))) {
    tally->sum[FLOW_BROKEN_CELLS]++;
    return;
  }
  FOR_EACH_AXIS(a) tally->sum[FLOW_VELOCITY + a] += to_fixed_point(u[a]);
  tally->sum[FLOW_DENSITY] += to_fixed_point(excess);
  tally->sum[FLOW_ENERGY] += to_fixed_point(R(0.5) * speed_squared);
  tally->sum[FLOW_DISSIPATION] += to_fixed_point(R(DISSIPATION_GAIN) * dissipation);
  tally->sum[FLOW_SPEED] += to_fixed_point(SCALAR_FUNCTION(sqrt)(speed_squared));
  tally_peak(tally, speed_squared);
}

#ifndef WHORL_VECTOR_BYTES
OPERATOR void tally_flow(Tally *tally, const Flow *flow, const Relaxation *r) {
  const CellStatistics cell = cell_statistics(flow, r);
  tally_cell(tally, cell.excess, cell.velocity, cell.speed_squared, cell.dissipation);
}
#endif
