/* Fills the working variable of one level's ghost cells from another level. A viscosity in lattice units is inversely
 * proportional to the spacing. */
#pragma once
#include "models/wall_function/kernels_transport.h"

OPERATOR scalar packed_working(const EddyGhostArguments *a, uint32_t row) { return ((const scalar *)a->packed)[row]; }

OPERATOR void pack_eddy_cell(const EddyGhostArguments *a, size_t item) {
  ((scalar *)a->packed)[item] = ((const scalar *)a->transport.working)[a->send_list[item]];
}
PARALLEL_FOR(pack_eddies, EddyGhostArguments, pack_eddy_cell)

OPERATOR void fill_eddy_ghost(const EddyGhostArguments *a, uint32_t cell, scalar packed) {
  set_working(&a->transport, cell, lesser(positive_part(packed) * reciprocal(NUMBER(a->cell_ratio)), MOST_WORKING));
}

OPERATOR void eddies_from_donor(const EddyGhostArguments *a, size_t item) {
  const Donor donor = a->donors[item];
  const scalar centre = packed_working(a, donor.row);
  scalar slope[D];
  FOR_EACH_AXIS(axis) {
    const uint32_t below = donor.beside[axis][0], above = donor.beside[axis][1];
    const scalar rise =
        (above == NO_ROW ? centre : packed_working(a, above)) - (below == NO_ROW ? centre : packed_working(a, below));
    slope[axis] = below != NO_ROW && above != NO_ROW ? R(0.5) * rise : rise;
  }
  for (uint32_t t = donor.first_target; t < a->donors[item + 1].first_target; t++) {
    scalar value = centre;
    FOR_EACH_AXIS(axis) value += R(0.25) * R(a->targets[t].offset[axis]) * slope[axis];
    fill_eddy_ghost(a, a->targets[t].cell, value);
  }
}
PARALLEL_FOR(eddies_from_donors, EddyGhostArguments, eddies_from_donor)

OPERATOR void restrict_eddies(const EddyGhostArguments *a, size_t item) {
  scalar sum = 0;
  UNROLLED(child, 1 << D) sum += packed_working(a, a->restrictions[item].row[child]);
  fill_eddy_ghost(a, a->restrictions[item].cell, sum * R(1.0 / (1 << D)));
}
PARALLEL_FOR(eddies_from_children, EddyGhostArguments, restrict_eddies)
