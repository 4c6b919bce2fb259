/* A pressure opening at any angle to the lattice, from the link's own cell alone.
 *
 * What comes in is what the cell sent that way, continued by the slope along the link, and at the opening's density.
 * That slope is the one of the population that leaves, with the sign of its part in u^2 put right; where a wall lies
 * behind the cell, it is taken from the wall. It is filtered in time, since at once it feeds a checkerboard.
 *
 * Inflow enters along the normal. Backflow at an outlet gets less of the slope, and loses a share of rho u^2, which
 * keeps jets from growing (Esmaily Moghadam and others 2011).
 *
 * What the slope leaves out acts as a resistance. So each link notes how far it misses the density, for
 * controls/opening_pressure.h.
 */
#pragma once
#include "lattice/links.h"
#include "operators/directions.h"

#define BACKFLOW_SLOPE_SHARE 0.9
#define OPENING_SLOPE_RATE 0.05

/* `leaving` and `sent_back` are the cell's populations along the link and against it; `behind` has just arrived along
 * it. `target` is the excess density, and `correction` is added to it. */
OPERATOR scalar through_opening(LinkValue *opening, int out, const scalar sent[Q], scalar leaving, scalar sent_back,
                                scalar behind, scalar target, scalar correction) {
  scalar excess = 0, momentum[D], across = 0, along = 0, slant = 0;
  FOR_EACH_AXIS(a) momentum[a] = 0;
  FOR_EACH_DIRECTION(i) {
    excess += sent[i];
    FOR_EACH_AXIS(a) momentum[a] = add_signed(momentum[a], velocity(i, a), sent[i]);
  }
  FOR_EACH_AXIS(a) {
    across += momentum[a] * R(opening->normal[a]);
    along += momentum[a] * R(velocity(out, a));
    slant += R(opening->normal[a]) * R(velocity(out, a));
  }
  const bool is_backflow = across < 0 && opening->loss > 0;
  scalar slope = (behind - leaving) * (is_backflow ? R(BACKFLOW_SLOPE_SHARE) : R(1) - R(6) * along + R(2) * across);
  if (opening->cut >> opposite(out) & 1) slope = is_backflow ? 0 : R(opening->share) * (sent_back - leaving);
  opening->drift += (double)(R(OPENING_SLOPE_RATE) * (slope - R(opening->drift)));
  if (across < 0) target -= R(3) * R(opening->loss) * across * across;
  const scalar change = R(2) * (target + correction - excess) + (across < 0 ? R(3) * (along - across * slant) : 0);
  const scalar returned = sent_back + R(opening->drift) + weight(out) * change;
  const scalar moving = R(4.5) * along * along - R(1.5) * dot(momentum, momentum);
  opening->pressure_error = (float)(leaving + returned - R(2) * weight(out) * (moving + target));
  opening->outflow += (double)(leaving - returned);
  return returned;
}
