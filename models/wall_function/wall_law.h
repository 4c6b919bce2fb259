/* The friction of a turbulent boundary layer in equilibrium, from the speed U at a height y.
 * A smooth wall follows the profile of the turbulence model itself, so that the two join without a kink:
 *   du+/dy+ = 1 / (1 + kappa y+ f_v1).
 * It runs from the viscous sublayer into u+ = ln(y+) / kappa + 5.03. A rough wall follows u+ = ln(1 + y / z0) / kappa,
 * wherever that gives more friction. */
#pragma once
#include "base/real.h"
#include "lattice/octave_table.h"
#include "models/wall_function/kernels.h"

/* Returns the wall shear stress divided by rho U, which stays finite as U vanishes. `law` is the table of y+ / u+ by
 * U y / nu, and `roughness` is z0. */
OPERATOR scalar wall_drag(const float *law, scalar speed, scalar height, scalar viscosity, scalar roughness) {
  const scalar laminar = viscosity * reciprocal(height);
  const scalar smooth = laminar * R(table_at(law, (float)(speed * reciprocal(laminar) * R(LAW_TABLE_SCALE))));
  if (roughness == 0) return smooth;
  /* The law has no meaning among the roughness elements, so the height counts as at least e z0. */
  const scalar u_plus = SCALAR_FUNCTION(log)(greater(R(1) + height * reciprocal(roughness), R(2.718))) * R(1 / KARMAN);
  return greater(smooth, speed * reciprocal(u_plus * u_plus));
}
