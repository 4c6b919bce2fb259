/* What every collision is given besides its cell, and the models that act through it. */
#pragma once
#include "lattice/rheology.h"
#include "lattice/view.h"
#include "operators/moments.h"

typedef struct {
  int features; /* where it is a constant, the branches on it vanish */
  scalar tau, rate;
  real smagorinsky;
  scalar magic;
  real acceleration[D];
  const float *rheology;
  scalar qr; /* 36 C of the QR model; where it is 0, the eddies are Smagorinsky's */
} Relaxation;

OPERATOR real molecular_time(const Flow *flow, const Relaxation *r) {
  if (!(r->features & FEATURE_RHEOLOGY)) return to_real(r->tau);
  real added = stress_squared(flow);
  for (int lane = 0; lane < LANES; lane++) LANE(added, lane) = rheology_at(r->rheology, (float)LANE(added, lane));
  return r->tau + added;
}

/* 12 times the eddy viscosity of the strain S = -3 P / 2, for a stress P. Smagorinsky's (1963) is C_s^2 sqrt(2 S:S).
 * That of Verstappen's (2011) QR model is 2 C max(-det S, 0) / S:S, which vanishes in every parallel or plane flow. */
OPERATOR real eddy_term(const Flow *flow, const Relaxation *r) {
  const real square = stress_squared(flow);
  if (r->qr == 0) return r->smagorinsky * square_root(square);
  return r->qr * positive_part(stress_determinant(flow)) * reciprocal(square + R(1e-30));
}

/* The true strain is that over tau, so tau is the root of a quadratic (Hou and others 1996). */
OPERATOR real viscous_time(const Flow *flow, const Relaxation *r) {
  const real tau = molecular_time(flow, r);
  if (!(r->features & FEATURE_EDDIES)) return tau;
  return R(0.5) * (tau + square_root(FMA(tau, tau, eddy_term(flow, r))));
}

OPERATOR real viscous_rate(const Flow *flow, const Relaxation *r) {
  return r->features & (FEATURE_EDDIES | FEATURE_RHEOLOGY) ? reciprocal(viscous_time(flow, r)) : to_real(r->rate);
}

/* Forcing by the exact difference method (Kupershtokh 2004): a collision relaxes about the equilibrium of the flow,
 * and leaves the cell about the equilibrium of this one. It equals the second-order scheme of Guo, Zheng and Shi (2002)
 * up to the square of the force. */
OPERATOR Flow accelerated(Flow flow, const Relaxation *r) {
  if (!(r->features & FEATURE_FORCE)) return flow;
  FOR_EACH_AXIS(a) flow.velocity[a] += r->acceleration[a];
  return flow;
}

/* The fluid's velocity is that halfway through the push. */
OPERATOR real fluid_velocity(const Flow *flow, const Relaxation *r, int axis) {
  return r->features & FEATURE_FORCE ? flow->velocity[axis] + R(0.5) * r->acceleration[axis] : flow->velocity[axis];
}
