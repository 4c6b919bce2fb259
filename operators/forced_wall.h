/* Interpolated bounce-back under a body force. */
#pragma once
#include "operators/wall.h"

/* Returns what bounce_back lacks to leave a fluid at rest in its hydrostatic pressure. `along` is c.g. The populations
 * before and after a collision differ by 3 w c.g, which the interpolation mistakes for a slope (Ginzburg, Verhaeghe and
 * d'Humières 2008). */
OPERATOR scalar hydrostatic_correction(scalar q, scalar link_weight, scalar along) {
  const scalar offset = R(2) * q - R(1);
  return R(3) * link_weight * along * (offset < 0 ? -offset : offset * reciprocal(R(2) * q));
}
