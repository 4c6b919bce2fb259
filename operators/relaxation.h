/* The parameters of a collision, and the models that act through them: rheology, eddy viscosity and body forces. All
 * values are in lattice units. */
#pragma once
#include "lattice/octave_table.h"
#include "lattice/view.h"
#include "operators/moments.h"

typedef struct {
  int features;     /* FEATURE_ bits; if they are a compile-time constant, the branches on them vanish */
  scalar tau, rate; /* the viscous relaxation time without eddies or rheology, and 1 / tau */
  real smagorinsky; /* 18 sqrt(2) C_s^2 */
  scalar magic;     /* the TRT parameter: see operators/trt.h */
  real acceleration[D];
  const float *rheology; /* the table of what the shear adds to tau, by the squared stress */
  scalar qr;             /* 36 C of the QR model; 0 selects Smagorinsky's model */
  real eddy_viscosity;   /* with FEATURE_EDDY_FIELD: it holds wherever the subgrid model gives less */
} Relaxation;

/* Returns tau, plus what the rheology's table from the knot `first` on gives for the flow's squared stress. */
OPERATOR real time_by_table(const Flow *flow, const Relaxation *r, int first) {
  if (!(r->features & FEATURE_RHEOLOGY)) return to_real(r->tau);
  real added = stress_squared(flow);
  for (int lane = 0; lane < LANES; lane++) LANE(added, lane) = table_at(r->rheology + first, (float)LANE(added, lane));
  return r->tau + added;
}

/* Returns the relaxation time of the fluid's own viscosity, which may depend on the shear. */
OPERATOR real molecular_time(const Flow *flow, const Relaxation *r) { return time_by_table(flow, r, 0); }

/* Returns 12 times the eddy viscosity for the strain S = -3 P / 2, where P is the stress. In Smagorinsky's (1963) model
 * the eddy viscosity is C_s^2 sqrt(2 S:S). In Verstappen's (2011) QR model it is 2 C max(-det S, 0) / S:S, which
 * vanishes in every parallel or plane flow. */
OPERATOR real eddy_term(const Flow *flow, const Relaxation *r) {
  const real square = stress_squared(flow);
  if (r->qr == 0) return r->smagorinsky * square_root(square);
  return r->qr * positive_part(stress_determinant(flow)) * reciprocal(square + R(1e-30));
}

OPERATOR real with_eddy_field(real tau, const Relaxation *r) {
  return r->features & FEATURE_EDDY_FIELD ? greater(tau, FMA(R(3), r->eddy_viscosity, r->tau)) : tau;
}

/* Returns the relaxation time with the eddy viscosity included. The true strain is -3 P / (2 tau), which depends on tau
 * itself, so tau is the root of a quadratic (Hou and others 1996). */
OPERATOR real viscous_time(const Flow *flow, const Relaxation *r) {
  const real tau = molecular_time(flow, r);
  if (!(r->features & FEATURE_EDDIES)) return with_eddy_field(tau, r);
  return with_eddy_field(R(0.5) * (tau + square_root(FMA(tau, tau, eddy_term(flow, r)))), r);
}

OPERATOR real viscous_rate(const Flow *flow, const Relaxation *r) {
  return r->features & (FEATURES_OF_EDDIES | FEATURE_RHEOLOGY) ? reciprocal(viscous_time(flow, r)) : to_real(r->rate);
}

/* Returns the flow after one step of the body force. In the exact difference method (Kupershtokh 2004), a collision
 * measures the non-equilibrium part against the original flow, and adds what survives to the equilibrium of this one.
 * The method equals the second-order scheme of Guo, Zheng and Shi (2002) up to the square of the force. */
OPERATOR Flow accelerated(Flow flow, const Relaxation *r) {
  if (!(r->features & FEATURE_FORCE)) return flow;
  FOR_EACH_AXIS(a) flow.velocity[a] += r->acceleration[a];
  return flow;
}

/* Returns the physical velocity, which includes half of this step's acceleration. */
OPERATOR real fluid_velocity(const Flow *flow, const Relaxation *r, int axis) {
  return r->features & FEATURE_FORCE ? flow->velocity[axis] + R(0.5) * r->acceleration[axis] : flow->velocity[axis];
}
