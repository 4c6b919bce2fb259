/* Transfers the flow from the cells of one refinement level to those of another.
 *
 * The density, the velocity and the strain rate S = -3 P / (2 tau) are transferred. So the non-equilibrium stress P is
 * rescaled with the time step and with tau (Filippova and Hänel 1998; Dupuis and Chopard 2003), where tau includes the
 * eddy viscosity. The density and the strain are interpolated linearly. The velocity is interpolated quadratically from
 * the same cells, since its curvature follows from the slope of the strain (Geier, Greiner and Korvink 2009):
 *   d_a d_b u_c = d_a S_bc + d_b S_ac - d_c S_ab. */
#pragma once
#include "operators/registry.h"
#include "operators/relaxation.h"

/* The excess density, the velocity and the traceless strain rate, in the cell's lattice units and in the order of
 * Moments. */
typedef struct {
  real of[MOMENTS];
} InterfaceState;

OPERATOR InterfaceState interface_state_of(const Flow *flow, const Relaxation *r) {
  const real strain_per_stress = R(-1.5) * viscous_rate(flow, r);
  InterfaceState state;
  state.of[DENSITY] = flow->excess;
  FOR_EACH_AXIS(a) state.of[MOMENTUM + a] = fluid_velocity(flow, r, a);
  UNROLLED(a, D - 1) state.of[NORMAL + a] = strain_per_stress * flow->normal[a];
  FOR_EACH_SHEAR(s) state.of[SHEAR + s] = strain_per_stress * flow->shear[s];
  return state;
}

/* Returns S_ab. The last diagonal entry is not stored, since the trace is zero. */
OPERATOR real strain_of(const InterfaceState *state, int a, int b) {
  if (a != b) return state->of[SHEAR + shear_of(a, b)];
  if (a < D - 1) return state->of[NORMAL + a];
  return D == 2 ? -state->of[NORMAL] : -(state->of[NORMAL] + state->of[NORMAL + D - 2]);
}

/* The inverse of interface_state_of, in a cell that is `ratio` times as large. */
OPERATOR Flow flow_of_interface_state(const InterfaceState *state, scalar ratio, const Relaxation *r) {
  Flow flow;
  flow.excess = state->of[DENSITY];
  FOR_EACH_AXIS(a) {
    flow.velocity[a] = state->of[MOMENTUM + a] - R(0.5) * r->acceleration[a];
    flow.normal[a] = R(-2.0 / 3) * ratio * strain_of(state, a, a);
  }
  FOR_EACH_SHEAR(s) flow.shear[s] = R(-2.0 / 3) * ratio * state->of[SHEAR + s];
  const real own = time_by_table(&flow, r, TABLE_KNOTS);
  const real tau = with_eddy_field(r->features & FEATURE_EDDIES ? own + R(0.25) * eddy_term(&flow, r) : own, r);
  FOR_EACH_AXIS(a) flow.normal[a] *= tau;
  FOR_EACH_SHEAR(s) flow.shear[s] *= tau;
  return flow;
}

/* The state at a point, and its derivative along each axis. */
typedef struct {
  InterfaceState centre, slope[D];
} Expansion;

/* Returns the second derivative d_a d_b u_c. */
OPERATOR real curvature(const Expansion *e, int a, int b, int c) {
  if (a == c || b == c) return strain_of(&e->slope[a == c ? b : a], c, c);
  return strain_of(&e->slope[a], b, c) + strain_of(&e->slope[b], a, c) - strain_of(&e->slope[c], a, b);
}

/* Evaluates the expansion at an offset from its centre, in cells. */
OPERATOR InterfaceState expansion_at(const Expansion *e, const real offset[D]) {
  InterfaceState state = e->centre;
  FOR_EACH_AXIS(a)
    UNROLLED(k, MOMENTS) state.of[k] = FMA(offset[a], e->slope[a].of[k], state.of[k]);
  FOR_EACH_AXIS(a)
    FOR_EACH_AXIS(b) {
      if (b < a) continue;
      const real factor = (a == b ? R(0.5) : R(1)) * offset[a] * offset[b];
      FOR_EACH_AXIS(c) state.of[MOMENTUM + c] = FMA(factor, curvature(e, a, b, c), state.of[MOMENTUM + c]);
    }
  return state;
}

/* Corrects the velocity's slope along an axis after a one-sided difference towards `side` (-1 or 1). Such a difference
 * gives the slope half a cell away, and the curvature moves it back to the centre. */
OPERATOR void centre_slope(Expansion *e, int axis, real side) {
  FOR_EACH_AXIS(c) e->slope[axis].of[MOMENTUM + c] -= R(0.5) * side * curvature(e, axis, axis, c);
}

/* Returns the state at the centre of 2^D fine cells, from their mean and slopes. Their mean velocity exceeds the one at
 * the centre by an eighth of its Laplacian. */
OPERATOR InterfaceState centre_of_children(const Expansion *e) {
  InterfaceState state = e->centre;
  FOR_EACH_AXIS(a)
    FOR_EACH_AXIS(c) state.of[MOMENTUM + c] -= R(0.125) * curvature(e, a, a, c);
  return state;
}

/* Computes the odd non-equilibrium part of the populations, in which BGK and TRT carry the velocity's curvature
 * (Ginzburg 2008):
 *   f_odd = tau_odd (tau - 1/2) 3 w (c.grad)^2 c.u.
 * The momentum of this term is then subtracted, so that it does not change the velocity. */
OPERATOR void odd_nonequilibrium(const Expansion *e, scalar ratio, int collision, real tau, scalar magic, real f[Q]) {
  const real excess = tau - R(0.5), factor = collision == COLLISION_trt ? magic + R(0.5) * excess : tau * excess;
  real momentum[D] = {to_real(0)}, slope[D][D][D];
  UNROLLED(k, D * D * D) slope[k % D][k / D % D][k / D / D] = strain_of(&e->slope[k % D], k / D % D, k / D / D);
  FOR_EACH_DIRECTION(i) {
    const int c[3] = {velocity(i, 0), velocity(i, 1), velocity(i, 2)};
    real along_link = to_real(0);
    UNROLLED(k, D * D * D)
      along_link = add_signed(along_link, c[k % D] * c[k / D % D] * c[k / D / D], slope[k % D][k / D % D][k / D / D]);
    f[i] = R(3) * weight(i) * factor * ratio * ratio * along_link;
    FOR_EACH_AXIS(a) momentum[a] = add_signed(momentum[a], c[a], f[i]);
  }
  FOR_EACH_DIRECTION(i) f[i] -= R(3) * weight(i) * project(i, momentum);
}
