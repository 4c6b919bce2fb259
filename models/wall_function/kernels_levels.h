/* Fills the working variable of one level's ghost cells from another level. A viscosity in lattice units is inversely
 * proportional to the spacing. */
#pragma once
#include "kernels/scalar_ghosts.h"
#include "models/wall_function/kernels_transport.h"

OPERATOR void pack_eddy_cell(const EddyGhostArguments *a, size_t item) {
  ((scalar *)a->packed)[item] = ((const scalar *)a->transport.working)[a->send_list[item]];
}
PARALLEL_FOR(pack_eddies, EddyGhostArguments, pack_eddy_cell)

OPERATOR void fill_eddy_ghost(const EddyGhostArguments *a, uint32_t cell, scalar packed) {
  set_working(&a->transport, cell, lesser(positive_part(packed) * reciprocal(NUMBER(a->cell_ratio)), MOST_WORKING));
}

OPERATOR void eddies_from_donor(const EddyGhostArguments *a, size_t item) {
  const scalar *packed = (const scalar *)a->packed;
  const Donor donor = a->donors[item];
  scalar slope[D];
  scalar_slopes(packed, &donor, slope);
  for (const Target *t = a->targets + donor.first_target; t < a->targets + a->donors[item + 1].first_target; t++)
    fill_eddy_ghost(a, t->cell, scalar_at_target(packed[donor.row], slope, t));
}
PARALLEL_FOR(eddies_from_donors, EddyGhostArguments, eddies_from_donor)

OPERATOR void restrict_eddies(const EddyGhostArguments *a, size_t item) {
  fill_eddy_ghost(a, a->restrictions[item].cell, mean_of_children((const scalar *)a->packed, &a->restrictions[item]));
}
PARALLEL_FOR(eddies_from_children, EddyGhostArguments, restrict_eddies)
