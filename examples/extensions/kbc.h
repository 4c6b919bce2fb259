/* The entropic collision of Karlin, Bösch and Chikatamarla (2014). A population's distance from equilibrium has a part
 * s, which carries the stress and sets the viscosity, and a rest h, which relaxes so that the entropy is greatest:
 *   f' = f - beta (2 s + gamma h),   gamma = 1/beta - (2 - 1/beta) <s|h> / <h|h>,   <a|b> = sum of a b / f_eq.
 *
 * Populations are stored minus their weights. On a CPU, `real` is a vector of cells, so nothing may branch on it. */
#include "operators/equilibrium.h"

OPERATOR real equilibrium(int i, const Flow *flow) { return equilibrium_even(i, flow) + equilibrium_odd(i, flow); }

OPERATOR real stress_part(int i, const Flow *flow) {
  real sum = to_real(0);
  FOR_EACH_AXIS(a) sum += R(velocity(i, a) * velocity(i, a)) * flow->normal[a];
  FOR_EACH_SHEAR(s) sum += R(2 * velocity(i, shear_row(s)) * velocity(i, shear_column(s))) * flow->shear[s];
  return R(4.5) * weight(i) * sum;
}

OPERATOR void collide_kbc(real f[Q], const Flow *flow, const Relaxation *r) {
  real s_h = to_real(0), h_h = to_real(R(1e-30));
  FOR_EACH_DIRECTION(i) {
    f[i] -= equilibrium(i, flow) + stress_part(i, flow); /* f holds h from here on */
    const real weighted = f[i] * reciprocal(weight(i) + equilibrium(i, flow));
    s_h += weighted * stress_part(i, flow);
    h_h += weighted * f[i];
  }
  const real keep_s = R(1) - viscous_rate(flow, r), keep_h = -keep_s * s_h * reciprocal(h_h);
  const Flow after = accelerated(*flow, r);
  FOR_EACH_DIRECTION(i) f[i] = equilibrium(i, &after) + keep_s * stress_part(i, flow) + keep_h * f[i];
}
