/* The friction of a turbulent boundary layer in equilibrium, from the speed U at a height y.
 * Smooth walls follow Spalding (1961), whose one curve runs from the viscous sublayer into the logarithmic one:
 *   y+ = u+ + exp(-kappa B) (exp(k) - 1 - k - k^2/2 - k^3/6),   k = kappa u+.
 * Rough walls follow u+ = ln(1 + y / z0) / kappa, wherever that gives more friction. */
#pragma once
#include "base/real.h"

#define KARMAN R(0.41)
#define SPALDING_FACTOR R(0.118599) /* exp(-kappa B), with B = 5.2 */

/* Returns u+ for the Reynolds number U y / nu. It solves u+ y+ = U y / nu by Newton's method on the logarithm of that
 * equation, which is nearly linear. */
OPERATOR scalar spalding_speed(scalar reynolds) {
  scalar u_plus = reynolds < R(400) ? square_root(reynolds) : R(20);
  UNROLLED(iteration, 4) {
    const scalar k = KARMAN * u_plus, tail = SCALAR_FUNCTION(exp)(k) - R(1) - k - R(0.5) * k * k;
    const scalar height = u_plus + SPALDING_FACTOR * (tail - k * k * k * R(1.0 / 6));
    const scalar derivative = R(1) + SPALDING_FACTOR * KARMAN * tail;
    u_plus -= SCALAR_FUNCTION(log)(u_plus * height * reciprocal(reynolds)) * u_plus * height *
              reciprocal(height + u_plus * derivative);
  }
  return u_plus;
}

/* Returns the wall shear stress divided by rho U, which stays finite as U vanishes. `roughness` is z0. */
OPERATOR scalar wall_drag(scalar speed, scalar height, scalar viscosity, scalar roughness) {
  scalar drag = viscosity * reciprocal(height);
  if (speed > drag) {
    const scalar u_plus = spalding_speed(speed * reciprocal(drag));
    drag = speed * reciprocal(u_plus * u_plus);
  }
  if (roughness == 0) return drag;
  /* The law has no meaning among the roughness elements, so the height counts as at least e z0. */
  const scalar ratio = height * reciprocal(roughness);
  const scalar u_plus = SCALAR_FUNCTION(log)(ratio > R(1.718) ? R(1) + ratio : R(2.718)) * (R(1) / KARMAN);
  const scalar rough = speed * reciprocal(u_plus * u_plus);
  return rough > drag ? rough : drag;
}

/* Returns the temperature T+ at a height y+, from the conductive sublayer into the logarithmic one (Kader 1981). */
OPERATOR scalar kader_temperature(scalar y_plus, scalar prandtl) {
  const scalar peclet = prandtl * y_plus, root = R(3.85) * SCALAR_FUNCTION(cbrt)(prandtl) - R(1.3);
  const scalar blend =
      R(0.01) * peclet * peclet * peclet * peclet * reciprocal(R(1) + R(5) * prandtl * prandtl * peclet);
  const scalar logarithmic = R(2.12) * SCALAR_FUNCTION(log)((R(1) + y_plus) * prandtl) + root * root;
  return peclet * SCALAR_FUNCTION(exp)(-blend) + logarithmic * SCALAR_FUNCTION(exp)(-reciprocal(blend));
}
