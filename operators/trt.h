/* The two-relaxation-time collision (Ginzburg, Verhaeghe and d'Humières 2008). The even relaxation time sets the
 * viscosity. The odd one sets where a bounce-back wall effectively lies, through
 *   magic = (tau_even - 1/2) (tau_odd - 1/2).
 * With magic = 3/16, a plane wall lies exactly halfway between cells in Poiseuille flow. */
#pragma once
#include "operators/equilibrium.h"

OPERATOR void collide_trt(real f[Q], const Flow *flow, const Relaxation *r) {
  const real even_excess = viscous_time(flow, r) - R(0.5);
  const real odd_rate = even_excess * reciprocal(FMA(R(0.5), even_excess, r->magic));
  relax_pairs(f, flow, r, R(1) - viscous_rate(flow, r), R(1) - odd_rate);
}
