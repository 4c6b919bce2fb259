/* The incompressible equilibrium (He and Luo 1997), minus the weight, in its even and odd parts:
 *   f_i = w_i (rho + 3 c.u + 9/2 (c.u)^2 - 3/2 u.u). */
#pragma once
#include "operators/relaxation.h"

OPERATOR real equilibrium_even(int i, const Flow *flow) {
  const real isotropic = FMA(R(-1.5), dot(flow->velocity, flow->velocity), flow->excess);
  return weight(i) * FMA(R(4.5), project(i, flow->velocity) * project(i, flow->velocity), isotropic);
}

/* 3 w, rounded so that those of the directions with c_x = 1 add up to exactly a half. Rounded one by one, they would
 * change the momentum by the same few parts in 1e8 at every step. */
OPERATOR scalar diagonal_odd_weight(int i) { return (R(3) * weight(i) + R(0.25)) - R(0.25); }

OPERATOR scalar odd_weight(int i) {
  if (stencil_axes(Q, i) & (stencil_axes(Q, i) - 1)) return diagonal_odd_weight(i);
  scalar rest = R(0.5);
  FOR_EACH_DIRECTION(j)
    if (velocity(j, 0) == 1 && stencil_axes(Q, j) != 1) rest -= diagonal_odd_weight(j);
  return rest;
}

OPERATOR real equilibrium_odd(int i, const Flow *flow) { return odd_weight(i) * project(i, flow->velocity); }

/* Keeps a share of the even and of the odd part of each population's distance from equilibrium. The one at rest takes
 * what the others leave of the mass. */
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
