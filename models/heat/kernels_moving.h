/* Heat and species at a moving wall. Its cells take their step again, with its sides. A cell that it covers loses its
 * content, and a fresh one takes that of its neighbours. The host learns what the fluid gained by this. */
#pragma once
#include "models/heat/kernels_walls.h"

/* A pocket between two bodies may vent by diagonal links, which the carrier lacks. */
#define MOST_CARRIER_EXCESS R(0.4)

OPERATOR void advect_moving_cell(const MovingArguments *a, size_t item) {
  if (item >= *a->cells.count || !a->cells.list[item].closed) return;
  const LatticeView *flow = &a->advection.view.flow;
  CellSides sides = {0, 0, a, &a->cells.list[item]};
  if (flow->mask[sides.moving->cell] & MASK_LINKED) {
    const uint32_t linked = linked_index(&flow->links, sides.moving->cell);
    sides.first = flow->links.first_side[linked];
    sides.end = flow->links.first_side[linked + 1];
  }
  advect_between_sides(&a->advection, sides.moving->cell, &sides);
}
PARALLEL_FOR_BULKY(advect_moving, MovingArguments, advect_moving_cell)

/* Returns the mean of a lattice's values in the neighbours that lie along a fresh cell's normal. */
OPERATOR scalar value_beyond(const AdvectionView *view, const MovingCell *m, int lattice) {
  const Star star = star_at(&view->flow.block, m->cell);
  const uint32_t cut = fixed_links(&view->flow, m->cell);
  const scalar own = advected_at(view, lattice, 0, m->cell);
  scalar rise = 0, total = 0;
  FOR_EACH_FACE(face) {
    const scalar along = -inward(face) * R(m->normal[face / 2]), share = along * along - R(0.1);
    if (along <= 0 || share <= 0 || cut >> face_direction(face) & 1) continue;
    rise += share * (advected_at(view, lattice, 0, star.beyond[face]) - own);
    total += share;
  }
  return own + (total > 0 ? rise * reciprocal(total) : 0);
}

/* Sets a fresh cell, and returns its value. On a wall of fixed value it is nearer to that, as far as diffusion outruns
 * the wall. The last quantity sets the carrier, since the others need the old one. */
OPERATOR scalar fill_fresh_cell(const MovingArguments *a, const MovingCell *m, const AdvectingFlow *advecting) {
  const AdvectionView *view = &a->advection.view;
  const int quantity = a->advection.quantity;
  scalar value = value_beyond(view, m, 1 + quantity);
  if (quantity == view->count - 1)
    store_advected(view, a->advection.next, CARRIER, 0, m->cell, value_beyond(view, m, CARRIER));
  if (a->conditions[quantity].kind == CONDITION_FIXED)
    value += (moving_value(a, quantity) - value) * lesser(R(1), R(2) * diffusivity_of(view, quantity, advecting) *
                                                                    reciprocal(absolute(R(m->receding)) + R(1e-20)));
  store_advected(view, a->advection.next, 1 + quantity, 0, m->cell, value);
  FOR_EACH_AXIS(axis) store_advected(view, a->advection.next, 1 + quantity, 1 + axis, m->cell, 0);
  return value;
}

/* Draws a cell's value towards the highest of its open neighbours, or the lowest. Returns the change. */
OPERATOR scalar give_back(const MovingArguments *a, const MovingCell *m, scalar value, scalar sums[MOVING_SUMS]) {
  const AdvectionView *view = &a->advection.view;
  const int lattice = 1 + a->advection.quantity;
  const Star star = star_at(&view->flow.block, m->cell);
  const uint32_t cut = fixed_links(&view->flow, m->cell);
  scalar least = value, most = value;
  FOR_EACH_FACE(face) {
    if (m->closed >> face & 1 || cut >> face_direction(face) & 1) continue;
    least = lesser(least, advected_at(view, lattice, 0, star.beyond[face]));
    most = greater(most, advected_at(view, lattice, 0, star.beyond[face]));
  }
  sums[MOVING_SPREAD] = R(0.5) * sums[MOVING_AREA] * (most - least);
  const scalar rate = NUMBER(a->give_back),
               change = rate * sums[MOVING_AREA] * (rate > 0 ? most - value : value - least);
  store_advected(view, a->advection.next, lattice, 0, m->cell, value + change);
  return change;
}

/* Values count from the wall's own if that is fixed, and otherwise from MovingArguments.reference. */
OPERATOR void settle_moving_cell(const MovingArguments *a, size_t item, Tally *tally) {
  if (item >= *a->cells.count) return;
  const AdvectionView *view = &a->advection.view;
  const MovingCell *m = &a->cells.list[item];
  const int quantity = a->advection.quantity;
  const bool is_fixed = a->conditions[quantity].kind == CONDITION_FIXED;
  const AdvectingFlow advecting = advecting_flow_at(view, m->cell, view->flow.features);
  const scalar zero = is_fixed ? moving_value(a, quantity) : NUMBER(a->reference),
               old = advected_at(view, 1 + quantity, 0, m->cell) - zero,
               value = stored_at(view, a->advection.next, 1 + quantity, 0, m->cell),
               mass = R(1) + stored_at(view, a->advection.next, CARRIER, 0, m->cell);
  scalar sums[MOVING_SUMS] = {0};
  for (int face = 0; face < FACES; face++) {
    if (!(m->closed >> face & 1) || m->sides[face].area == 0) continue;
    const SideFlux flux = moving_side_flux(a, m, face, quantity, &advecting);
    const scalar area = R(m->sides[face].area), inflow = moving_inflow(a, m, face),
                 conducted = flux.given + (is_fixed ? (zero - value) * reciprocal(flux.resistance)
                                                    : flux.conductance * (flux.target - value));
    sums[MOVING_CONDUCTED] += conducted;
    sums[MOVING_CARRIED] += inflow * old + flux.given + flux.conductance * (flux.target - value) - conducted;
    sums[MOVING_CARRIER] += inflow;
    sums[MOVING_AREA] += area;
    sums[MOVING_SURFACE] += area * (is_fixed ? zero : value + conducted * flux.resistance);
    sums[MOVING_SLIVER] += area * area * R(m->sides[face].distance - 0.5F);
  }
  sums[MOVING_SLIVER_AMOUNT] = sums[MOVING_SLIVER] * (value - zero);
  sums[MOVING_VALUE] = sums[MOVING_AREA] * value;
  scalar lost = 0, found = 0;
  if (m->fate != FATE_FLUID && !m->was_inside) lost = mass;
  if (m->fate == FATE_FRESH) found = R(1) + value_beyond(view, m, CARRIER);
  const scalar exchanged = found * (found > 0 ? fill_fresh_cell(a, m, &advecting) - zero : 0) - lost * (value - zero);
  sums[MOVING_CARRIED] += exchanged;
  sums[MOVING_CARRIER] += found - lost;
  sums[MOVING_SLIVER] -= found - lost;
  sums[MOVING_SLIVER_AMOUNT] -= exchanged;
  if (m->fate == FATE_FLUID && !is_fixed) sums[MOVING_CARRIED] += mass * give_back(a, m, value, sums);
  if (m->fate == FATE_FLUID) {
    const scalar vented = mass - greater(R(1) - MOST_CARRIER_EXCESS, lesser(R(1) + MOST_CARRIER_EXCESS, mass));
    sums[MOVING_CARRIER] -= vented;
    sums[MOVING_CARRIED] -= vented * (value - zero);
    if (vented != 0 && quantity == view->count - 1)
      store_advected(view, a->advection.next, CARRIER, 0, m->cell, mass - vented - R(1));
  }
  const scalar gain = NUMBER(view->flow.model_fields[quantity].gain);
  UNROLLED(s, MOVING_SUMS)
    tally->sum[s] += to_fixed_point(s < MOVING_CARRIER ? gain * sums[s] : R(1.0 / MOVING_GEOMETRY_SCALE) * sums[s]);
}
PARALLEL_SUM(settle_moving, MovingArguments, settle_moving_cell)
