/* The kernels that start the advection-diffusion lattices, add their sources and take their sums. */
#pragma once
#include "kernels/apply_force.h"
#include "models/heat/kernels_walls.h"

/* Sets the carrier's flux at a cell from the flow. */
OPERATOR void settle_carrier(const AdvectionView *view, uint32_t cell, const AdvectingFlow *advecting) {
  const scalar excess = advected_at(view, CARRIER, 0, cell), temperature = advected_at(view, TEMPERATURE, 0, cell);
  FOR_EACH_AXIS(a)
    store_advected(view, view->state, CARRIER, 1 + a, cell, carrier_flux(view, advecting, excess, temperature, a));
  share_eddies(view, view->state, cell, advecting);
}

/* Sets one quantity's flux at a cell from its gradient. A bounded quantity stores the gradient itself. */
OPERATOR void settle_quantity(const AdvectionView *view, uint32_t cell, int quantity, const AdvectingFlow *advecting,
                              const scalar gradient[D]) {
  const scalar tau = diffusive_time(diffusivity_of(view, quantity, advecting));
  FOR_EACH_AXIS(a)
    store_advected(view, view->state, 1 + quantity, 1 + a, cell,
                   is_bounded(view, quantity) ? gradient[a] : settled_flux(tau, gradient[a]));
}

/* Sets a cell's fluxes from the initial values. It also corrects the initial flow, which was set without its half step
 * of buoyancy. */
OPERATOR void start_advected_cell(const AdvectionArguments *a, size_t item) {
  const AdvectionView *view = &a->view;
  const uint32_t cell = (uint32_t)item;
  const uint8_t mask = view->flow.mask[cell];
  if (!mask_is_fluid(mask) || (mask_is_copy(mask) && !block_holds(&view->flow.block, cell))) return;
  scalar change[D];
  if (view->flow.features & FEATURE_BUOYANCY) {
    const Flow flow = flow_of(load_moments(&view->flow, cell));
    FOR_EACH_AXIS(axis)
      change[axis] = R(-0.5) * NUMBER(view->flow.buoyancy.acceleration[axis]) * advected_at(view, TEMPERATURE, 0, cell);
    push_cell(&view->flow, cell, &flow, change);
  }
  const Star star = star_at(&view->flow.block, cell);
  const AdvectingFlow advecting = advecting_flow_at(view, cell, view->flow.features);
  settle_carrier(view, cell, &advecting);
  for (int quantity = 0; quantity < view->count; quantity++) {
    FOR_EACH_AXIS(axis) {
      const uint32_t *beyond = &star.beyond[axis + axis];
      const bool open = !(mask & MASK_LINKED) && mask_is_fluid(view->flow.mask[beyond[0]]) &&
                        mask_is_fluid(view->flow.mask[beyond[1]]);
      const scalar value = advected_at(view, 1 + quantity, 0, cell);
      const scalar below = open ? advected_at(view, 1 + quantity, 0, beyond[0]) : value;
      const scalar above = open ? advected_at(view, 1 + quantity, 0, beyond[1]) : value;
      change[axis] = is_bounded(view, quantity) ? minmod(above - value, value - below) : R(0.5) * (above - below);
    }
    settle_quantity(view, cell, quantity, &advecting, change);
  }
}
PARALLEL_FOR_WIDE(start_advected, AdvectionArguments, start_advected_cell)

OPERATOR void add_source_to_cell(const AdvectionArguments *a, size_t item) {
  const AdvectionView *view = &a->view;
  const uint32_t cell = a->list[item];
  const scalar share = NUMBER(view->stride) * reciprocal(R(1) + advected_column(view, a->next, CARRIER, 0)[cell]);
  for (int quantity = 0; quantity < view->count; quantity++)
    advected_column(view, a->next, 1 + quantity, 0)[cell] +=
        share * target_value(&view->flow, &view->flow.links.values[a->rate[quantity]], 0);
}
PARALLEL_FOR(add_source, AdvectionArguments, add_source_to_cell)

OPERATOR void add_age_to_cell(const AdvectionArguments *a, size_t item) {
  const AdvectionView *view = &a->view;
  if (!mask_is_fluid(view->flow.mask[item])) return;
  advected_column(view, a->next, 1 + a->quantity, 0)[item] +=
      NUMBER(a->seconds) * reciprocal(R(1) + advected_column(view, a->next, CARRIER, 0)[item]);
}
PARALLEL_FOR(add_age, AdvectionArguments, add_age_to_cell)

OPERATOR void sum_content_cell(const AdvectionArguments *a, size_t item, Tally *tally) {
  const AdvectionView *view = &a->view;
  if (!mask_is_own_fluid(view->flow.mask[item])) return;
  if (cell_is_covered(&view->flow, (uint32_t)item)) {
    tally->sum[CONTENT_CARRIER] += to_fixed_point(-1);
    return;
  }
  const double excess = advected_at(view, CARRIER, 0, (uint32_t)item);
  const double value =
      view->flow.model_fields[a->quantity].gain.wide * advected_at(view, 1 + a->quantity, 0, (uint32_t)item);
  tally->sum[CONTENT_BROKEN_CELLS] += !(fabs(value) < 1e9 && excess > -1);
  tally_wide(tally, CONTENT_AMOUNT, (1 + excess) * value);
  tally->sum[CONTENT_CARRIER] += to_fixed_point(excess);
}
PARALLEL_SUM(sum_content, AdvectionArguments, sum_content_cell)

OPERATOR void hash_advected_cell(const AdvectionArguments *a, size_t item, Tally *tally) {
  const AdvectionView *view = &a->view;
  if (!mask_is_own_fluid(view->flow.mask[item])) return;
  int at[3];
  block_coordinates(&view->flow.block, (uint32_t)item, at);
  uint64_t hash = mix_bits(block_global_index(&view->flow.block, at[0], at[1], at[2]) + 1);
  for (int column = 0; column < (1 + view->count) * (1 + D); column++)
    hash = mix_bits(hash + double_bits((double)advected_at(view, 0, column, (uint32_t)item) + 0.0));
  tally->sum[0] += hash;
}
PARALLEL_SUM(hash_advected, AdvectionArguments, hash_advected_cell)
