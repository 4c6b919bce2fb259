/* Fills the ghost cells of one level from the packed cells of another, and restores the mass that this loses. */
#pragma once
#include "kernels/cell_parameters.h"
#include "kernels/scalar_ghosts.h"
#include "operators/hermite.h"
#include "operators/levels.h"

OPERATOR void pack_interface_cell(const CouplingArguments *a, size_t item) {
  const Flow flow = flow_of(load_moments(&a->view, a->send_list[item]));
  const Relaxation r = relaxation_at(&a->view, a->send_list[item], a->view.features);
  const InterfaceState state = interface_state_of(&flow, &r);
  UNROLLED(k, MOMENTS) ((scalar *)a->packed.column[k])[item] = state.of[k];
}
PARALLEL_FOR(pack_interface_cells, CouplingArguments, pack_interface_cell)

OPERATOR InterfaceState interface_state_in_row(const CouplingArguments *a, uint32_t row) {
  InterfaceState state;
  UNROLLED(k, MOMENTS) state.of[k] = ((const scalar *)a->packed.column[k])[row];
  return state;
}

OPERATOR void fill_ghost(const CouplingArguments *a, uint32_t cell, const InterfaceState *state, const Expansion *e) {
  const Relaxation r = relaxation_at(&a->view, cell, a->view.features);
  const Flow flow = flow_of_interface_state(state, NUMBER(a->cell_ratio), &r);
  const Hermite series = hermite_of(&flow, 1);
  set_series(&a->view, cell, &series);
  const int collision = dynamics_of(&a->view, a->view.mask[cell])->collision;
  if (!STORES_POPULATIONS || collision_stores_moments(collision)) return;
  scalar odd[Q];
  odd_nonequilibrium(e, NUMBER(a->cell_ratio), collision, viscous_time(&flow, &r), r.magic, odd);
  add_populations(&a->view, cell, odd);
}

/* At a modelled wall the profile is not resolved, so the strain does not tell its curvature. Without that term the
 * children's mean velocity is their parent's, and both levels carry the same flow. */
OPERATOR bool is_unresolved(const CouplingArguments *a, uint32_t cell) {
  return a->view.features & FEATURE_EDDY_FIELD && a->view.mask[cell] & MASK_LINKED;
}

OPERATOR void drop_curvature(Expansion *e) {
  FOR_EACH_AXIS(axis)
    UNROLLED(k, MOMENTS)
      if (k >= NORMAL) e->slope[axis].of[k] = 0;
}

/* Takes central differences about a donor, or one-sided ones where a neighbour is missing. */
OPERATOR Expansion expand_about(const CouplingArguments *a, const Donor *donor, bool is_linear) {
  Expansion e;
  e.centre = interface_state_in_row(a, donor->row);
  scalar side[D];
  FOR_EACH_AXIS(axis) {
    const uint32_t below = donor->beside[axis][0], above = donor->beside[axis][1];
    const InterfaceState low = interface_state_in_row(a, below == NO_ROW ? donor->row : below);
    const InterfaceState high = interface_state_in_row(a, above == NO_ROW ? donor->row : above);
    side[axis] = R((below == NO_ROW) - (above == NO_ROW));
    UNROLLED(k, MOMENTS) e.slope[axis].of[k] = (side[axis] == 0 ? R(0.5) : R(1)) * (high.of[k] - low.of[k]);
  }
  if (is_linear) drop_curvature(&e);
  FOR_EACH_AXIS(axis) centre_slope(&e, axis, side[axis]);
  return e;
}

OPERATOR void fill_from_donor(const CouplingArguments *a, size_t item) {
  const Donor donor = a->donors[item];
  const uint32_t end = a->donors[item + 1].first_target;
  bool is_linear = false;
  for (uint32_t t = donor.first_target; t < end; t++) is_linear |= is_unresolved(a, a->targets[t].cell);
  const Expansion e = expand_about(a, &donor, is_linear);
  for (uint32_t t = donor.first_target; t < end; t++) {
    const Target target = a->targets[t];
    scalar offset[D];
    FOR_EACH_AXIS(axis) offset[axis] = R(0.25) * R(target.offset[axis]);
    const InterfaceState state = expansion_at(&e, offset);
    fill_ghost(a, target.cell, &state, &e);
  }
}
PARALLEL_FOR_WIDE(fill_from_donors, CouplingArguments, fill_from_donor)

OPERATOR void fill_by_restriction(const CouplingArguments *a, size_t item) {
  enum { CHILDREN = 1 << D };
  const Restriction restriction = a->restrictions[item];
  Expansion e = {{{0}}, {{{0}}}};
  UNROLLED(child, CHILDREN) {
    const InterfaceState state = interface_state_in_row(a, restriction.row[child]);
    UNROLLED(k, MOMENTS) {
      const scalar share = R(1.0 / CHILDREN) * state.of[k];
      e.centre.of[k] += share;
      FOR_EACH_AXIS(axis) e.slope[axis].of[k] += (child >> axis & 1 ? R(2) : R(-2)) * share;
    }
  }
  if (is_unresolved(a, restriction.cell)) drop_curvature(&e);
  const InterfaceState state = centre_of_children(&e);
  fill_ghost(a, restriction.cell, &state, &e);
}
PARALLEL_FOR_WIDE(fill_from_children, CouplingArguments, fill_by_restriction)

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
