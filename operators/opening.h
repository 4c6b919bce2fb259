/* A pressure boundary at any angle to the lattice. The rule reads only the link's own cell.
 *
 * The incoming population is the one that the cell sent in that direction, extrapolated along the link and shifted to
 * the opening's density. The extrapolation uses the slope of the outgoing population, with the sign of its u^2 part
 * corrected. Where a wall lies behind the cell, the slope is taken from the wall instead. The slope is filtered in
 * time, since the instantaneous value feeds a checkerboard mode.
 *
 * Inflow enters along the normal. Backflow at an outlet gets less of the slope, and its pressure is lowered by a
 * fraction of rho u^2, which stops jets from growing (Esmaily Moghadam and others 2011).
 *
 * The extrapolation's error acts as a flow resistance. So each link records its density error, which
 * controls/opening_pressure.h corrects. */
#pragma once
#include "lattice/links.h"
#include "operators/directions.h"

#define BACKFLOW_SLOPE_SHARE 0.9
#define OPENING_SLOPE_RATE 0.05

/* Returns the population that comes back along the link with direction `out`. `leaving` and `sent_back` are the cell's
 * post-collision populations along the link and against it. `behind` has just arrived from the cell behind, moving
 * along the link. `target` is the excess density to impose, and `correction` is added to it. */
OPERATOR scalar through_opening(LinkValue *opening, int out, const scalar sent[Q], scalar leaving, scalar sent_back,
                                scalar behind, scalar target, scalar correction) {
  scalar excess = 0, momentum[D], u_normal = 0, u_link = 0, c_normal = 0;
  FOR_EACH_AXIS(a) momentum[a] = 0;
  FOR_EACH_DIRECTION(i) {
    excess += sent[i];
    FOR_EACH_AXIS(a) momentum[a] = add_signed(momentum[a], velocity(i, a), sent[i]);
  }
  FOR_EACH_AXIS(a) {
    u_normal += momentum[a] * R(opening->normal[a]);
    u_link += momentum[a] * R(velocity(out, a));
    c_normal += R(opening->normal[a]) * R(velocity(out, a));
  }
  const bool is_backflow = u_normal < 0 && opening->loss > 0;
  scalar slope = (behind - leaving) * (is_backflow ? R(BACKFLOW_SLOPE_SHARE) : R(1) - R(6) * u_link + R(2) * u_normal);
  if (opening->cut >> opposite(out) & 1) slope = is_backflow ? 0 : R(opening->share) * (sent_back - leaving);
  opening->drift += (double)(R(OPENING_SLOPE_RATE) * (slope - R(opening->drift)));
  if (u_normal < 0) target -= R(3) * R(opening->loss) * u_normal * u_normal;
  const scalar change =
      R(2) * (target + correction - excess) + (u_normal < 0 ? R(3) * (u_link - u_normal * c_normal) : 0);
  const scalar returned = sent_back + R(opening->drift) + weight(out) * change;
  const scalar velocity_terms = R(4.5) * u_link * u_link - R(1.5) * dot(momentum, momentum);
  opening->pressure_error = (float)(leaving + returned - R(2) * weight(out) * (velocity_terms + target));
  opening->outflow += (double)(leaving - returned);
  return returned;
}
