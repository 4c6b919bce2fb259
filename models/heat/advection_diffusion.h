/* Advection and diffusion on D2Q5 and D3Q7, with a regularised collision. A cell then stores its value T and a flux q,
 * from which its populations follow:
 *   g_i = h_i T + c_i.q / 2,   h_i = w m + c_i.j / 2.
 *
 * The h_i are the carrier: a lattice of its own, relaxed fully to the flow's momentum j. On these stencils the flow is
 * not quite free of divergence, least of all along a curved wall. The carrier's mass m takes that up and spreads it, so
 * the sum of m T is conserved, and a uniform T stays uniform. */
#pragma once
#include "operators/directions.h"

enum { FACES = 2 * D }; /* x-, x+, ... z+ */
#define FOR_EACH_FACE(face) UNROLLED(face, FACES)
#define FACE_WEIGHT R(D == 2 ? 1.0 / 6 : 1.0 / 8) /* w, which is half of c_s^2 */

/* Returns the sign, along its axis, of the direction in which a population enters by a face. */
OPERATOR scalar inward(int face) { return face % 2 ? R(-1) : R(1); }

/* Returns h - w for the carrier that enters by a face. `excess` is m - 1 in the cell that it comes from, and `flux` is
 * that cell's j along the axis. */
OPERATOR real carrier_entering(int face, real excess, real flux) {
  return FMA(R(0.5) * inward(face), flux, FACE_WEIGHT * excess);
}

OPERATOR real carrier_leaving(int face, real excess, real flux) { return carrier_entering(face ^ 1, excess, flux); }

typedef struct {
  real excess;         /* m - 1 */
  real arrived[FACES]; /* the h that came in by each face */
} Carrier;

OPERATOR Carrier stream_carrier(real excess, const real entering[FACES]) {
  Carrier carrier;
  carrier.excess = (R(1) - R(FACES) * FACE_WEIGHT) * excess;
  FOR_EACH_FACE(face) {
    carrier.excess += entering[face];
    carrier.arrived[face] = FACE_WEIGHT + entering[face];
  }
  return carrier;
}

/* What comes into a cell. It is measured from the cell's old value, so a large offset in T costs no precision. */
typedef struct {
  real net_flux[FACES]; /* g - h T */
  real flux[D];         /* the mean q of the two cells along each axis */
  real variation[D];    /* the sum of those two cells' absolute differences from T */
  real change;          /* the change of T in this step */
} Arrivals;

OPERATOR real net_flux_entering(int face, real carrier, real difference, real flux) {
  return FMA(carrier, difference, R(0.5) * inward(face) * flux);
}

OPERATOR real total_net_flux(const Arrivals *in) {
  real sum = EMPTY_SUM;
  FOR_EACH_FACE(face) sum += in->net_flux[face];
  return sum;
}

/* Returns the relaxation time tau for a diffusivity. */
OPERATOR real diffusive_time(real diffusivity) { return FMA(R(0.5) / FACE_WEIGHT, diffusivity, R(0.5)); }

OPERATOR real at_most(scalar limit, real value) { return limit - positive_part(limit - value); }

/* Returns the new q along an axis, given the carrier's new flux j.
 *
 * Near tau = 1/2 the plain scheme is unstable at any speed. So up to a quarter of q is taken from finite differences
 * instead (the hybrid of Jacob, Malaspinas and Sagaut 2018), which damps the shortest waves and keeps the order of
 * accuracy. A share of twice the speed is enough, by a von Neumann analysis. A fixed share would smear T in still
 * fluid.
 *
 * The two estimates of q disagree only where the cells do not resolve T. There tau rises towards that of upwind
 * differences, so fronts hardly overshoot. The rise itself causes a mismatch, so with a factor of 1 in place of 0.4 it
 * would sustain itself.
 *
 * The term in j dT/dt removes a negative diffusion along the flow (Chopard, Falcone and Latt 2009). */
OPERATOR real collide_advected(const Arrivals *in, const Carrier *carrier, const real flux[D], real tau, int axis) {
  const real j = flux[axis];
  real speed = EMPTY_SUM;
  FOR_EACH_AXIS(a) speed += absolute(flux[a]);
  const int below = 2 * axis, above = below + 1;
  const real drift = carrier->arrived[below] - carrier->arrived[above], unsteady = j * in->change;
  const real streamed = FMA(-in->change, drift, in->net_flux[below] - in->net_flux[above]);
  const real mismatch = FMA(tau, streamed - in->flux[axis], FMA(tau - R(0.5), unsteady, -streamed));
  const real upwind = R(0.25) / FACE_WEIGHT * absolute(j), scale = FMA(upwind, in->variation[axis], to_real(R(1e-30)));
  const real roughness = at_most(1, R(0.4) / FACE_WEIGHT * absolute(mismatch) * reciprocal(scale));
  const real rate = reciprocal(tau + positive_part(FMA(upwind * roughness, roughness, R(0.5) - tau))),
             blend = at_most(R(0.25), R(2.5) * speed) * positive_part(rate - R(1));
  return FMA(R(1) - rate, FMA(blend, mismatch, streamed), FMA(R(-0.5), rate, R(1)) * unsteady);
}

/* Returns the q that a steady gradient gives. */
OPERATOR real settled_flux(real tau, real gradient) { return R(2) * FACE_WEIGHT * (R(1) - tau) * gradient; }
