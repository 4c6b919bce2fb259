/* The incompressible equilibrium (He and Luo 1997), split into its parts that are even and odd in c:
 *   f_i = w_i (rho + 3 c.u + 9/2 (c.u)^2 - 3/2 u.u).
 * Like the populations, it is stored minus the weight w_i. */
#pragma once
#include "operators/relaxation.h"

OPERATOR real equilibrium_even(int i, const Flow *flow) {
  const real isotropic = FMA(R(-1.5), dot(flow->velocity, flow->velocity), flow->excess);
  return weight(i) * FMA(R(4.5), project(i, flow->velocity) * project(i, flow->velocity), isotropic);
}

/* The next two functions give 3 w_i, rounded so that the sum over the directions with c_x = 1 is exactly a half. If
 * each were rounded on its own, the momentum would change by the same few parts in 1e8 at every step. */
OPERATOR scalar diagonal_odd_weight(int i) { return (R(3) * weight(i) + R(0.25)) - R(0.25); }

OPERATOR scalar odd_weight(int i) {
  if (stencil_axes(Q, i) & (stencil_axes(Q, i) - 1)) return diagonal_odd_weight(i);
  scalar rest = R(0.5);
  FOR_EACH_DIRECTION(j)
    if (velocity(j, 0) == 1 && stencil_axes(Q, j) != 1) rest -= diagonal_odd_weight(j);
  return rest;
}

OPERATOR real equilibrium_odd(int i, const Flow *flow) { return odd_weight(i) * project(i, flow->velocity); }

/* Relaxes each pair of opposite populations. The fractions `keep_even` and `keep_odd` of the even and odd
 * non-equilibrium parts survive. The rest population gets the remaining mass, so that mass is conserved. */
OPERATOR void relax_pairs(real f[Q], const Flow *flow, const Relaxation *r, real keep_even, real keep_odd) {
  const Flow after = accelerated(*flow, r);
  f[REST] = flow->excess;
  FOR_EACH_PAIR(i) {
    const real even_distance = FMA(R(0.5), f[i] + f[opposite(i)], -equilibrium_even(i, flow));
    const real odd_distance = FMA(R(0.5), f[i] - f[opposite(i)], -equilibrium_odd(i, flow));
    const real even = FMA(keep_even, even_distance, equilibrium_even(i, &after));
    const real odd = FMA(keep_odd, odd_distance, equilibrium_odd(i, &after));
    f[i] = even + odd;
    f[opposite(i)] = even - odd;
    f[REST] = FMA(R(-2), even, f[REST]);
  }
}
