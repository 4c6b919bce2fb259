/* The flow of one level, carried over to the cells of another.
 *
 * What passes is the density, the velocity and the strain S = -3 P / (2 tau). So the non-equilibrium stress P is
 * rescaled with the time step and with tau (Filippova and Hänel 1998; Dupuis and Chopard 2003), eddies included.
 * The velocity is quadratic in space with no more cells than the rest needs to be linear, since its curvature follows
 * from the slope of the strain (Geier, Greiner and Korvink 2009):
 *   d_a d_b u_c = d_a S_bc + d_b S_ac - d_c S_ab. */
#pragma once
#include "operators/registry.h"
#include "operators/relaxation.h"

/* Laid out as Moments are: the excess density, the velocity, and the traceless strain in the cell's lattice units. */
typedef struct {
  scalar of[MOMENTS];
} InterfaceState;

OPERATOR InterfaceState interface_state_of(const Flow *flow, const Relaxation *r) {
  const scalar compliance = R(-1.5) * viscous_rate(flow, r);
  InterfaceState state;
  state.of[DENSITY] = flow->excess;
  FOR_EACH_AXIS(a) state.of[MOMENTUM + a] = fluid_velocity(flow, r, a);
  UNROLLED(a, D - 1) state.of[NORMAL + a] = compliance * flow->normal[a];
  FOR_EACH_SHEAR(s) state.of[SHEAR + s] = compliance * flow->shear[s];
  return state;
}

OPERATOR scalar strain_of(const InterfaceState *state, int a, int b) {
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
  const scalar tau = r->features & FEATURE_EDDIES ? r->tau + R(0.25) * eddy_term(&flow, r) : r->tau;
  FOR_EACH_AXIS(a) flow.normal[a] *= tau;
  FOR_EACH_SHEAR(s) flow.shear[s] *= tau;
  return flow;
}

/* A sample at a point, and its slope along each axis. */
typedef struct {
  InterfaceState centre, slope[D];
} Expansion;

/* d_a d_b u_c */
OPERATOR scalar curvature(const Expansion *e, int a, int b, int c) {
  if (a == c || b == c) return strain_of(&e->slope[a == c ? b : a], c, c);
  return strain_of(&e->slope[a], b, c) + strain_of(&e->slope[b], a, c) - strain_of(&e->slope[c], a, b);
}

OPERATOR InterfaceState expansion_at(const Expansion *e, const scalar offset[D]) {
  InterfaceState state = e->centre;
  FOR_EACH_AXIS(a)
    UNROLLED(k, MOMENTS) state.of[k] = FMA(offset[a], e->slope[a].of[k], state.of[k]);
  FOR_EACH_AXIS(a)
    FOR_EACH_AXIS(b) {
      if (b < a) continue;
      const scalar factor = (a == b ? R(0.5) : R(1)) * offset[a] * offset[b];
      FOR_EACH_AXIS(c) state.of[MOMENTUM + c] = FMA(factor, curvature(e, a, b, c), state.of[MOMENTUM + c]);
    }
  return state;
}

/* Where the slope along an axis was taken towards one side (-1 or 1) alone, it is that of half a cell away. */
OPERATOR void centre_slope(Expansion *e, int axis, scalar side) {
  FOR_EACH_AXIS(c) e->slope[axis].of[MOMENTUM + c] -= R(0.5) * side * curvature(e, axis, axis, c);
}

/* The middle of the 2^D cells whose mean and slopes are given. Their mean velocity is more by an eighth of its
 * Laplacian. */
OPERATOR InterfaceState middle_of_children(const Expansion *e) {
  InterfaceState state = e->centre;
  FOR_EACH_AXIS(a)
    FOR_EACH_AXIS(c) state.of[MOMENTUM + c] -= R(0.125) * curvature(e, a, a, c);
  return state;
}

/* BGK and TRT also remember the velocity's curvature, in the odd part of their populations (Ginzburg 2008):
 *   f_odd = tau_odd (tau - 1/2) 3 w (c.grad)^2 c.u,   less the momentum of that. */
OPERATOR void odd_nonequilibrium(const Expansion *e, scalar ratio, int collision, scalar tau, scalar magic,
                                 scalar f[Q]) {
  const scalar excess = tau - R(0.5), memory = collision == COLLISION_trt ? magic + R(0.5) * excess : tau * excess;
  scalar momentum[D] = {0}, slope[D][D][D];
  UNROLLED(k, D * D * D) slope[k % D][k / D % D][k / D / D] = strain_of(&e->slope[k % D], k / D % D, k / D / D);
  FOR_EACH_DIRECTION(i) {
    const int c[3] = {velocity(i, 0), velocity(i, 1), velocity(i, 2)};
    scalar bend = 0;
    UNROLLED(k, D * D * D)
      bend = add_signed(bend, c[k % D] * c[k / D % D] * c[k / D / D], slope[k % D][k / D % D][k / D / D]);
    f[i] = R(3) * weight(i) * memory * ratio * ratio * bend;
    FOR_EACH_AXIS(a) momentum[a] = add_signed(momentum[a], c[a], f[i]);
  }
  FOR_EACH_DIRECTION(i) f[i] -= R(3) * weight(i) * project(i, momentum);
}
