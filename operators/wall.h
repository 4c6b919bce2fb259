/* Interpolated bounce-back (Bouzidi, Firdaouss and Lallemand 2001) from a wall a fraction q along the link:
 *   q < 1/2:   f_back = 2q f*_out + (1 - 2q) f_out(arriving from behind) - 6 w c.u_wall
 *   q >= 1/2:  f_back = (f*_out - 6 w c.u_wall + (2q - 1) f*_back) / 2q
 * The moving wall's term uses the reference density 1, so an inlet's mass flux does not depend on the pressure. */
#pragma once
#include "operators/directions.h"

/* Returns f_back. `sent` is f*_out, and `wall_velocity` is c.u_wall. `other` is the population arriving from behind if
 * q < 1/2, and otherwise f*_back, which the cell sent away from the wall. */
OPERATOR scalar bounce_back(scalar q, scalar sent, scalar other, scalar link_weight, scalar wall_velocity) {
  const scalar bounced = sent - R(6) * link_weight * wall_velocity, offset = R(2) * q - R(1);
  if (offset == 0) return bounced;
  return offset < 0 ? bounced + offset * (sent - other) : (bounced + offset * other) * reciprocal(R(2) * q);
}

/* Bounce-back with central linear interpolation (Ginzburg, Verhaeghe and d'Humières 2008). With the TRT collision, it
 * makes a steady creeping flow independent of the viscosity. `difference` is the population arriving from behind, minus
 * the one that the cell sent away from the wall. */
OPERATOR scalar bounce_back_central(scalar q, scalar sent, scalar difference, scalar link_weight,
                                    scalar wall_velocity) {
  return sent + ((R(1) - R(2) * q) * difference - R(12) * link_weight * wall_velocity) * reciprocal(R(1) + R(2) * q);
}
