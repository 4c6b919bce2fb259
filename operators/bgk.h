/* The single-relaxation-time collision (Bhatnagar, Gross and Krook 1954):   f* = f - (f - f_eq) / tau. */
#pragma once
#include "operators/equilibrium.h"

OPERATOR void collide_bgk(real f[Q], const Flow *flow, const Relaxation *r) {
  const real keep = R(1) - viscous_rate(flow, r);
  relax_pairs(f, flow, r, keep, keep);
}
