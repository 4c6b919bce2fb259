/* The recursive regularised collision (Latt and Chopard 2006; Malaspinas 2015). Only the density, the momentum and the
 * traceless stress survive it. Relaxing the trace at rate 1 damps a checkerboard mode, which otherwise grows under
 * moving walls and spoils the answer without diverging. */
#pragma once
#include "operators/hermite.h"
#include "operators/relaxation.h"

OPERATOR Hermite relax_regularized(const Flow *flow, const Relaxation *r) {
  const Flow after = accelerated(*flow, r);
  return hermite_of(&after, R(1) - viscous_rate(flow, r));
}

OPERATOR void collide_regularized(real f[Q], const Flow *flow, const Relaxation *r) {
  const Hermite relaxed = relax_regularized(flow, r);
  hermite_expand(&relaxed, f);
}
