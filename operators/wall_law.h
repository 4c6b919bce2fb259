/* The friction of a turbulent boundary layer in equilibrium, from the speed U at a height y.
 * A smooth wall follows the profile of the turbulence model itself, so that the two join without a kink:
 *   du+/dy+ = 1 / (1 + kappa y+ f_v1).
 * It runs from the viscous sublayer into u+ = ln(y+) / kappa + 5.03. On a rough wall the two lengths of
 * the logarithm add up (Colebrook 1939), wherever that gives more friction:
 *   u+ = ln(1 + y / (z0 + 0.127 nu / u_tau)) / kappa. */
#pragma once
#include "base/real.h"
#include "lattice/links.h"
#include "lattice/octave_table.h"

#define SMOOTH_LENGTH R(0.127) /* exp(-5.03 kappa) */

/* Returns the wall shear stress divided by rho U, which stays finite as U vanishes. `law` is the table of y+ / u+ by
 * U y / nu, and `roughness` is z0. */
OPERATOR scalar wall_drag(const float *law, scalar speed, scalar height, scalar viscosity, scalar roughness) {
  const scalar laminar = viscosity * reciprocal(height);
  const scalar smooth = laminar * R(table_at(law, (float)(speed * reciprocal(laminar) * R(LAW_TABLE_SCALE))));
  if (roughness == 0) return smooth;
  /* The law has no meaning among the roughness elements, so the height counts as at least e z0. */
  scalar drag = smooth;
  UNROLLED(round, 3) {
    const scalar length = roughness + SMOOTH_LENGTH * viscosity * reciprocal(square_root(drag * speed) + R(1e-20));
    const scalar u_plus = SCALAR_FUNCTION(log)(greater(R(1) + height * reciprocal(length), R(2.718))) * R(1 / KARMAN);
    drag = greater(smooth, speed * reciprocal(u_plus * u_plus));
  }
  return drag;
}

/* Returns the same for a laminar layer that has run a distance x. Within the layer that is nu / y, and above it
 * Blasius's 0.332 sqrt(U nu / x). The fourth root joins the two within 4% of his profile. */
OPERATOR scalar laminar_drag(scalar speed, scalar height, scalar viscosity, scalar run) {
  const scalar above = R(0.332 * 0.332) * speed * height * height * reciprocal(viscosity * run);
  return viscosity * reciprocal(height) * square_root(square_root(R(1) + above * above));
}
