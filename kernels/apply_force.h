/* Applies a force to one cell, in any storage. */
#pragma once
#include "operators/equilibrium.h"

/* Finds the populations that add a velocity to a cell, as the difference of two equilibria. The non-equilibrium part is
 * unchanged, so this has the same effect before the collision as within it, and the sweeps need not know of it. */
OPERATOR void populations_of_push(const Flow *flow, const scalar change[D], scalar more[Q]) {
  Relaxation r = {FEATURE_FORCE};
  FOR_EACH_AXIS(a) r.acceleration[a] = change[a];
  const Flow after = accelerated(*flow, &r);
  more[REST] = 0;
  FOR_EACH_PAIR(i) {
    const scalar even = equilibrium_even(i, &after) - equilibrium_even(i, flow);
    const scalar odd = odd_weight(i) * project(i, change);
    more[i] = even + odd;
    more[opposite(i)] = even - odd;
    more[REST] -= R(2) * even;
  }
}

OPERATOR void push_cell(const LatticeView *view, uint32_t cell, const Flow *flow, const scalar change[D]) {
  scalar more[Q];
  populations_of_push(flow, change, more);
  add_populations(view, cell, more);
}
