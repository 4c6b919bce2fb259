/* Interpolates a scalar field from the packed cells of one level to the ghost cells of another. */
#pragma once
#include "lattice/kernels.h"
#include "operators/directions.h"

/* Takes central differences about a donor, or one-sided ones where a neighbour is missing. */
OPERATOR void scalar_slopes(const scalar *packed, const Donor *donor, scalar slope[D]) {
  FOR_EACH_AXIS(axis) {
    const uint32_t below = donor->beside[axis][0], above = donor->beside[axis][1];
    const scalar rise = packed[above == NO_ROW ? donor->row : above] - packed[below == NO_ROW ? donor->row : below];
    slope[axis] = below != NO_ROW && above != NO_ROW ? R(0.5) * rise : rise;
  }
}

OPERATOR scalar scalar_at_target(scalar centre, const scalar slope[D], const Target *target) {
  FOR_EACH_AXIS(axis) centre += R(0.25) * R(target->offset[axis]) * slope[axis];
  return centre;
}

OPERATOR scalar mean_of_children(const scalar *packed, const Restriction *restriction) {
  scalar sum = 0;
  UNROLLED(child, 1 << D) sum += packed[restriction->row[child]];
  return sum * R(1.0 / (1 << D));
}
