/* The turbulence model of Spalart and Allmaras (1992), in lattice units. It transports a working variable N, which is
 * kappa u_tau y near a wall:
 *   DN/Dt = c_b1 S N - c_w1 f_w (N / d)^2 + (div((nu + N) grad N) + c_b2 |grad N|^2) / sigma.
 * S is the strain rate, and d the distance to the wall.
 *
 * In 3D it acts only in attached boundary layers, as in delayed detached-eddy simulation (Spalart and others 2006).
 * Elsewhere N is not produced (compare Mockett and others 2015), and the subgrid model takes over. */
#pragma once
#include "base/real.h"
#include "models/wall_function/kernels.h"

#define SA_CB1 R(0.1355)
#define SA_CB2 R(0.622)
#define SA_CW1 R(3.2391) /* c_b1 / kappa^2 + (1 + c_b2) / sigma */
#define SA_INVERSE_SIGMA R(1.5)
#define DES_LENGTH R(0.65) /* in cells */
/* The original 8 gives way where a boundary layer is over three cells thick (Gritskevich and others 2012). */
#define DES_SHIELD R(20)
#define LEAST_DISTANCE R(0.01)
#define FREE_STREAM_RATIO R(3) /* N / nu outside boundary layers (Spalart and Rumsey 2007) */

/* Returns f_v1, the eddy viscosity over N, for the ratio N / nu. */
OPERATOR scalar viscous_damping(scalar ratio) {
  const scalar bounded = lesser(ratio, R(1e6)), cube = bounded * bounded * bounded;
  return cube * reciprocal(cube + R(DAMPING_CUBED));
}

OPERATOR scalar eddy_viscosity_of(scalar working, scalar viscosity) {
  return working * viscous_damping(working * reciprocal(viscosity));
}

/* Returns 1 - f_d, which is 1 in an attached boundary layer and 0 outside it. */
OPERATOR scalar attached_share(scalar whole_viscosity, scalar strain, scalar distance) {
  const scalar r =
      DES_SHIELD * whole_viscosity * reciprocal(strain * R(KARMAN * KARMAN) * distance * distance + R(1e-30));
  return r > R(2) ? R(1) : r < R(0.2) ? r * r * r : SCALAR_FUNCTION(tanh)(r * r * r);
}

/* Returns the same for a layer whose eddies the cells resolve above a height. It fades from there to twice that. */
OPERATOR scalar unresolved_share(scalar distance, scalar height) {
  return lesser(R(1), positive_part(R(2) - distance * reciprocal(height)));
}

/* Returns f_w, which is 1 in the logarithmic layer, where r is 1. */
OPERATOR scalar wall_destruction(scalar r) {
  const scalar r3 = r * r * r, g = r + R(0.3) * (r3 * r3 - r), g3 = g * g * g;
  if (r < R(0.5)) return R(1.0025874) * g;
  return g * square_root(SCALAR_FUNCTION(cbrt)(R(65) * reciprocal(g3 * g3 + R(64))));
}

/* The rates at which N is produced and destroyed, as shares of itself in a step. */
typedef struct {
  scalar production, destruction;
} EddyRates;

/* With a `modelled_height`, the cells resolve the eddies above it, even in an attached layer. */
OPERATOR EddyRates eddy_rates(scalar working, scalar viscosity, scalar strain, scalar distance, bool detaches,
                              scalar modelled_height) {
  const scalar ratio = working * reciprocal(viscosity), damping = viscous_damping(ratio);
  const scalar attached = modelled_height > 0 ? unresolved_share(distance, modelled_height)
                          : detaches          ? attached_share(viscosity + working * damping, strain, distance)
                                              : R(1);
  const scalar length = distance - (R(1) - attached) * positive_part(distance - DES_LENGTH);
  const scalar turnover = working * reciprocal(length * length),
               equilibrium_strain = turnover * R(1 / (KARMAN * KARMAN));
  const scalar modified =
      greater(strain + equilibrium_strain * (R(1) - ratio * reciprocal(R(1) + ratio * damping)), R(0.3) * strain);
  const scalar r = lesser(equilibrium_strain * reciprocal(modified + R(1e-30)), R(3));
  const EddyRates rates = {SA_CB1 * attached * modified, SA_CW1 * wall_destruction(r) * turnover};
  return rates;
}
