/* Bounded advection and diffusion by finite volumes, for fronts that are as thin as a cell.
 *
 * A cell stores its mean T and a slope s along each axis. The slopes have an equation of their own, which keeps a front
 * about twice as sharp as differences of T would (scheme III of van Leer 1977). They are limited so that the value on
 * every face lies among the means nearby (Zhang and Shu 2010). A new mean is then a weighted mean of old values, as
 * long as   2 (outflow) + (sum of the faces' diffusivities) < 1. */
#pragma once
#include "models/heat/advection_diffusion.h"

#define MOST_FACE_DIFFUSIVITY (R(0.5) * FACE_WEIGHT)

/* A cell's linear profile of one quantity. */
typedef struct {
  real mean, slope[D];
  real drift; /* the change in half a step: -j.s / 2 */
  real eddy_viscosity;
} LinearProfile;

/* What crosses the faces of a cell in a step. Values are measured from the cell's old mean. */
typedef struct {
  real net_flux; /* the inflow, less what the carrier would bring at that mean */
  real slope_change[D];
  real lowest, highest; /* the bounds that the neighbours and the boundaries set */
} Balance;

OPERATOR Balance empty_balance(void) {
  Balance balance;
  balance.net_flux = balance.lowest = balance.highest = to_real(0);
  FOR_EACH_AXIS(a) balance.slope_change[a] = to_real(0);
  return balance;
}

/* Returns the value on a face at the half step, less the cell's mean. */
OPERATOR real face_excess(const LinearProfile *cell, int face) {
  return FMA(R(-0.5) * inward(face), cell->slope[face / 2], cell->drift);
}

OPERATOR void widen_bounds(Balance *balance, real difference) {
  balance->lowest = lesser(balance->lowest, difference);
  balance->highest = greater(balance->highest, difference);
}

/* Returns one face's change to the slope. A jump at a face where fluid enters steepens the slope, and diffusion draws
 * it towards the mean of the faces' gradients. */
OPERATOR real tilt_by_face(int face, real inflow_times_jump, real conducted, real diffusivity, real slope) {
  return R(-3) * FMA(inward(face), FMA(R(2), inflow_times_jump, conducted), diffusivity * slope);
}

/* Adds one face to the balance. `flow` is the carrier's net inflow through it. */
OPERATOR void cross_face(Balance *balance, int face, const LinearProfile *own, const LinearProfile *other, real flow,
                         real diffusivity) {
  const real difference = other->mean - own->mean, inflow = positive_part(flow), conducted = diffusivity * difference;
  const real inside = face_excess(own, face), outside = difference + face_excess(other, face ^ 1);
  balance->net_flux += FMA(inflow, outside, FMA(flow - inflow, inside, conducted));
  FOR_EACH_AXIS(a)
    balance->slope_change[a] +=
        a == face / 2 ? tilt_by_face(face, inflow * (outside - inside), conducted, diffusivity, own->slope[a])
                      : inflow * (other->slope[a] - own->slope[a]);
  widen_bounds(balance, difference);
}

/* Returns the steepest slope that keeps the face values within bounds once the mean has changed. It leaves a margin for
 * the drift. */
OPERATOR real steepest_slope(const Balance *balance, real change, const real flux[D]) {
  real reach = to_real(R(1.01));
  FOR_EACH_AXIS(a) reach += absolute(flux[a]);
  return R(2) * positive_part(lesser(change - balance->lowest, balance->highest - change)) * reciprocal(reach);
}

/* Returns the gentler of two slopes, or 0 if their signs differ. */
OPERATOR real minmod(real a, real b) { return positive_part(lesser(a, b)) - positive_part(-greater(a, b)); }
