/* Fills the ghost cells of a scalar field, and restores the mass that the coupling of levels loses. */
#pragma once
#include "kernels/scalar_ghosts.h"
#include "kernels/state.h"

OPERATOR void scalars_from_donor(const CouplingArguments *a, size_t item) {
  const scalar *packed = (const scalar *)a->packed.column[0];
  const Donor donor = a->donors[item];
  scalar slope[D];
  scalar_slopes(packed, &donor, slope);
  for (const Target *t = a->targets + donor.first_target; t < a->targets + a->donors[item + 1].first_target; t++)
    ((scalar *)a->field)[t->cell] = scalar_at_target(packed[donor.row], slope, t);
}
PARALLEL_FOR(scalars_from_donors, CouplingArguments, scalars_from_donor)

OPERATOR void restrict_scalars(const CouplingArguments *a, size_t item) {
  ((scalar *)a->field)[a->restrictions[item].cell] =
      mean_of_children((const scalar *)a->packed.column[0], &a->restrictions[item]);
}
PARALLEL_FOR(scalars_from_children, CouplingArguments, restrict_scalars)

OPERATOR void add_mass_to_cell(const CouplingArguments *a, size_t item) {
  const scalar excess = NUMBER(a->view.now->mass_source);
  if (excess == 0) return;
  scalar more[Q];
  FOR_EACH_DIRECTION(i) more[i] = weight(i) * excess;
  add_populations(&a->view, a->interface_cells[item], more);
}
PARALLEL_FOR(add_mass, CouplingArguments, add_mass_to_cell)
