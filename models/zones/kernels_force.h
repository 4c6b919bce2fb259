/* Half of a zone's force acts before the flow's step, and half after it, at the velocity that then results (Guo and
 * Zhao 2002). So the force is stable however strong, and between steps a cell holds its true velocity. */
#pragma once
#include "kernels/apply_force.h"
#include "kernels/cell_parameters.h"
#include "models/zones/kernels.h"

OPERATOR void velocity_along_axes(const ZoneArguments *a, uint32_t cell, const Flow *flow, scalar u[D]) {
  const Relaxation r = bulk_relaxation_at(&a->view, cell, a->view.features & ~FEATURE_EDDY_FIELD);
  FOR_EACH_AXIS(k) {
    u[k] = 0;
    FOR_EACH_AXIS(axis) u[k] += NUMBER(a->axes[k][axis]) * fluid_velocity(flow, &r, axis);
  }
}

OPERATOR scalar zone_speed(const ZoneArguments *a, const scalar u[D]) {
  return a->is_flat ? absolute(u[0]) : square_root(dot(u, u));
}

OPERATOR void zone_force(const ZoneArguments *a, scalar weight, const scalar u[D], scalar force[D]) {
  const scalar speed = zone_speed(a, u);
  FOR_EACH_AXIS(k)
    force[k] = weight * (NUMBER(a->push[k]) * NUMBER(a->view.now->ramp) -
                         (NUMBER(a->viscous[k]) + NUMBER(a->inertial[k]) * speed) * u[k]);
}

OPERATOR void push_along_axes(const ZoneArguments *a, uint32_t cell, const Flow *flow, const scalar along[D]) {
  scalar change[D];
  FOR_EACH_AXIS(axis) {
    change[axis] = 0;
    FOR_EACH_AXIS(k) change[axis] += NUMBER(a->axes[k][axis]) * along[k];
  }
  push_cell(&a->view, cell, flow, change);
}

OPERATOR void begin_zone_cell(const ZoneArguments *a, size_t item) {
  const ZoneCell z = a->cells[item];
  const Flow flow = flow_of(load_moments(&a->view, z.cell));
  scalar u[D], half[D];
  velocity_along_axes(a, z.cell, &flow, u);
  zone_force(a, R(0.5) * R(z.weight), u, half);
  push_along_axes(a, z.cell, &flow, half);
}
PARALLEL_FOR_WIDE(begin_zone_force, ZoneArguments, begin_zone_cell)

/* Solves u = v + F(u) / 2. Newton's iteration finds the speed. It rises from 0, and so cannot overshoot. */
OPERATOR void end_zone_cell(const ZoneArguments *a, size_t item) {
  const ZoneCell z = a->cells[item];
  const Flow flow = flow_of(load_moments(&a->view, z.cell));
  const scalar half = R(0.5) * R(z.weight);
  scalar v[D], pushed[D], u[D], change[D], speed = 0;
  velocity_along_axes(a, z.cell, &flow, v);
  FOR_EACH_AXIS(k) pushed[k] = v[k] + half * NUMBER(a->push[k]) * NUMBER(a->view.now->ramp);
  for (int round = 0; round < 16; round++) {
    scalar fall = 0;
    FOR_EACH_AXIS(k) {
      const scalar kept = reciprocal(R(1) + half * (NUMBER(a->viscous[k]) + NUMBER(a->inertial[k]) * speed));
      u[k] = pushed[k] * kept;
      fall += u[k] * u[k] * half * NUMBER(a->inertial[k]) * kept;
    }
    const scalar found = zone_speed(a, u), rise = (found - speed) * found * reciprocal(found + fall + R(1e-30));
    if (!(fall > 0 && rise > R(1e-6) * speed)) break;
    speed += rise;
  }
  FOR_EACH_AXIS(k) change[k] = u[k] - v[k];
  push_along_axes(a, z.cell, &flow, change);
}
PARALLEL_FOR_WIDE(end_zone_force, ZoneArguments, end_zone_cell)

OPERATOR void sum_zone_cell(const ZoneArguments *a, size_t item, Tally *tally) {
  const ZoneCell z = a->cells[item];
  if (mask_is_copy(a->view.mask[z.cell])) return;
  const Flow flow = flow_of(load_moments(&a->view, z.cell));
  scalar u[D], force[D];
  velocity_along_axes(a, z.cell, &flow, u);
  zone_force(a, R(z.weight), u, force);
  FOR_EACH_AXIS(k) {
    tally->sum[ZONE_VELOCITY + k] += to_fixed_point(R(z.weight) * u[k]);
    tally->sum[ZONE_FORCE + k] += to_fixed_point(force[k]);
  }
  tally->sum[ZONE_WEIGHT] += to_fixed_point(z.weight);
}
PARALLEL_SUM(sum_zone, ZoneArguments, sum_zone_cell)
