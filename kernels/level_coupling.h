/* Fills the ghost cells of one level from the packed cells of another. An item has a cell for each lane. */
#pragma once
#include "kernels/lanes.h"
#include "operators/levels.h"

/* The lanes past the end of a list repeat its last entry. */
OPERATOR size_t entry_of(const CouplingArguments *a, size_t item, int lane) {
  const size_t entry = item * LANES + (size_t)lane;
  return LANES == 1 || entry < a->count ? entry : a->count - 1;
}

OPERATOR void pack_interface_cell(const CouplingArguments *a, size_t item) {
  Indices cells;
  FOR_EACH_LANE(lane) cells.of[lane] = a->send_list[entry_of(a, item, lane)];
  if (LANES > 1)
    FOR_EACH_LANE(lane) expect_cell(&a->view, a->send_list[entry_of(a, item + 2, lane)]);
  const Flow flow = flow_of(gather_moments(&a->view, cells.of));
  FOR_EACH_DYNAMICS(first, &a->view, &cells) {
    const Relaxation r = gather_relaxation(&a->view, &cells, first);
    const InterfaceState state = interface_state_of(&flow, &r);
    FOR_EACH_LANE(lane)
      if (share_dynamics(&a->view, &cells, lane, first))
        UNROLLED(k, MOMENTS) ((scalar *)a->packed.column[k])[entry_of(a, item, lane)] = LANE(state.of[k], lane);
  }
}
PARALLEL_FOR(pack_interface_cells, CouplingArguments, pack_interface_cell)

OPERATOR InterfaceState interface_state_in_rows(const CouplingArguments *a, const Indices *rows) {
  InterfaceState state;
  UNROLLED(k, MOMENTS) state.of[k] = gather_column((const scalar *)a->packed.column[k], rows->of);
  return state;
}

OPERATOR void fill_ghosts(const CouplingArguments *a, const Indices *cells, const InterfaceState *state,
                          const Expansion *e __attribute__((unused))) {
  FOR_EACH_DYNAMICS(first, &a->view, cells) {
    const Relaxation r = gather_relaxation(&a->view, cells, first);
    const Flow flow = flow_of_interface_state(state, NUMBER(a->cell_ratio), &r);
    const Hermite series = hermite_of(&flow, to_real(1));
    scatter_series(&a->view, cells, first, &series);
#ifdef WHORL_POPULATIONS
    const int collision = dynamics_of(&a->view, a->view.mask[cells->of[first]])->collision;
    if (collision_stores_moments(collision)) continue;
    scalar odd[Q];
    odd_nonequilibrium(e, NUMBER(a->cell_ratio), collision, viscous_time(&flow, &r), r.magic, odd);
    add_populations(&a->view, cells->of[first], odd);
#endif
  }
}

/* At a modelled wall the profile is not resolved, so the strain does not tell its curvature. Without that term the
 * children's mean velocity is their parent's, and both levels carry the same flow. */
OPERATOR bool is_unresolved(const CouplingArguments *a, uint32_t cell) {
  return a->view.features & FEATURE_EDDY_FIELD && a->view.mask[cell] & MASK_LINKED;
}

OPERATOR void drop_curvature(Expansion *e, int lane __attribute__((unused))) {
  FOR_EACH_AXIS(axis)
    UNROLLED(k, MOMENTS)
      if (k >= NORMAL) LANE(e->slope[axis].of[k], lane) = 0;
}

/* Takes central differences about the donors, or one-sided ones where a neighbour is missing. */
OPERATOR Expansion expand_about(const CouplingArguments *a, const Donor donors[LANES], const bool is_linear[LANES]) {
  Expansion e;
  Indices own, below, above;
  FOR_EACH_LANE(lane) own.of[lane] = donors[lane].row;
  e.centre = interface_state_in_rows(a, &own);
  real side[D];
  FOR_EACH_AXIS(axis) {
    side[axis] = to_real(0);
    FOR_EACH_LANE(lane) {
      const uint32_t low = donors[lane].beside[axis][0], high = donors[lane].beside[axis][1];
      below.of[lane] = low == NO_ROW ? own.of[lane] : low;
      above.of[lane] = high == NO_ROW ? own.of[lane] : high;
      LANE(side[axis], lane) = R((low == NO_ROW) - (high == NO_ROW));
    }
    const InterfaceState low = interface_state_in_rows(a, &below), high = interface_state_in_rows(a, &above);
    const real per_span = R(0.5) + R(0.5) * absolute(side[axis]);
    UNROLLED(k, MOMENTS) e.slope[axis].of[k] = per_span * (high.of[k] - low.of[k]);
  }
  FOR_EACH_LANE(lane)
    if (is_linear[lane]) drop_curvature(&e, lane);
  FOR_EACH_AXIS(axis) centre_slope(&e, axis, side[axis]);
  return e;
}

/* A lane whose donor has fewer targets than another's fills its last one again. */
OPERATOR void fill_from_donor(const CouplingArguments *a, size_t item) {
  Donor donors[LANES];
  uint32_t counts[LANES], most = 0;
  bool is_linear[LANES];
  FOR_EACH_LANE(lane) {
    donors[lane] = a->donors[entry_of(a, item, lane)];
    counts[lane] = a->donors[entry_of(a, item, lane) + 1].first_target - donors[lane].first_target;
    most = counts[lane] > most ? counts[lane] : most;
    is_linear[lane] = false;
    for (uint32_t t = 0; t < counts[lane]; t++) {
      const uint32_t cell = a->targets[donors[lane].first_target + t].cell;
      is_linear[lane] |= is_unresolved(a, cell);
      expect_cell(&a->view, cell);
    }
  }
  const Expansion e = expand_about(a, donors, is_linear);
  for (uint32_t t = 0; t < most; t++) {
    Indices cells;
    real offset[D];
    FOR_EACH_AXIS(axis) offset[axis] = to_real(0);
    FOR_EACH_LANE(lane) {
      const Target target = a->targets[donors[lane].first_target + (t < counts[lane] ? t : counts[lane] - 1)];
      cells.of[lane] = target.cell;
      FOR_EACH_AXIS(axis) LANE(offset[axis], lane) = R(0.25) * R(target.offset[axis]);
    }
    const InterfaceState state = expansion_at(&e, offset);
    fill_ghosts(a, &cells, &state, &e);
  }
}
PARALLEL_FOR_WIDE(fill_from_donors, CouplingArguments, fill_from_donor)

OPERATOR void fill_by_restriction(const CouplingArguments *a, size_t item) {
  enum { CHILDREN = 1 << D };
  Indices cells, children[CHILDREN];
  FOR_EACH_LANE(lane) {
    const Restriction restriction = a->restrictions[entry_of(a, item, lane)];
    cells.of[lane] = restriction.cell;
    expect_cell(&a->view, restriction.cell);
    UNROLLED(child, CHILDREN) children[child].of[lane] = restriction.row[child];
  }
  Expansion e = {{{to_real(0)}}};
  UNROLLED(child, CHILDREN) {
    const InterfaceState state = interface_state_in_rows(a, &children[child]);
    UNROLLED(k, MOMENTS) {
      const real share = R(1.0 / CHILDREN) * state.of[k];
      e.centre.of[k] += share;
      FOR_EACH_AXIS(axis) e.slope[axis].of[k] += (child >> axis & 1 ? R(2) : R(-2)) * share;
    }
  }
  FOR_EACH_LANE(lane)
    if (is_unresolved(a, cells.of[lane])) drop_curvature(&e, lane);
  const InterfaceState state = centre_of_children(&e);
  fill_ghosts(a, &cells, &state, &e);
}
PARALLEL_FOR_WIDE(fill_from_children, CouplingArguments, fill_by_restriction)
