/* The second-order equilibrium (Qian, d'Humières and Lallemand 1992), minus the weight, in its even and odd parts:
 *   f_i = w_i rho (1 + 3 c.u + 9/2 (c.u)^2 - 3/2 u.u). */
#pragma once
#include "operators/relaxation.h"

OPERATOR real equilibrium_even(int i, const Flow *flow) {
  const real isotropic = FMA(R(-1.5), dot(flow->momentum, flow->velocity), flow->excess);
  if (i == REST) return weight(i) * isotropic;
  return weight(i) * FMA(R(4.5) * project(i, flow->momentum), project(i, flow->velocity), isotropic);
}

OPERATOR real equilibrium_odd(int i, const Flow *flow) { return (R(3) * weight(i)) * project(i, flow->momentum); }

/* Keeps a share of the even and of the odd part of each population's distance from equilibrium. */
OPERATOR void relax_pairs(real f[Q], const Flow *flow, const Relaxation *r, real keep_even, real keep_odd) {
  const Flow after = accelerated(*flow, r);
  f[REST] = FMA(keep_even, f[REST] - equilibrium_even(REST, flow), equilibrium_even(REST, &after));
  FOR_EACH_PAIR(i) {
    const real even_distance = FMA(R(0.5), f[i] + f[opposite(i)], -equilibrium_even(i, flow));
    const real odd_distance = FMA(R(0.5), f[i] - f[opposite(i)], -equilibrium_odd(i, flow));
    const real even = FMA(keep_even, even_distance, equilibrium_even(i, &after));
    const real odd = FMA(keep_odd, odd_distance, equilibrium_odd(i, &after));
    f[i] = even + odd;
    f[opposite(i)] = even - odd;
  }
}
