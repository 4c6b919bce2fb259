/* Reads and writes cells that do not lie in a row, one for each lane of a `real`. On the GPU that is a single cell. */
#pragma once
#include "kernels/state.h"
#include "operators/hermite.h"

#define FOR_EACH_LANE(lane) for (int(lane) = 0; (lane) < LANES; (lane)++)

/* A cell's index, or a row's, for each lane. */
typedef struct {
  uint32_t of[LANES];
} Indices;

OPERATOR real gather_column(const scalar *column, const uint32_t rows[LANES]) {
  real values = to_real(0);
  UNROLLED(lane, LANES) LANE(values, lane) = column[rows[lane]];
  return values;
}

OPERATOR bool share_dynamics(const LatticeView *view, const Indices *cells, int lane, int other) {
  return lane == other || !(view->features & FEATURE_DISPATCH) ||
         !((view->mask[cells->of[lane]] ^ view->mask[cells->of[other]]) & MASK_DYNAMICS);
}

OPERATOR bool is_first_of_its_dynamics(const LatticeView *view, const Indices *cells, int lane) {
  for (int earlier = 0; earlier < lane; earlier++)
    if (share_dynamics(view, cells, lane, earlier)) return false;
  return true;
}

/* A Relaxation has one viscosity for all lanes. So work on a vector is done once for each dynamics that its cells have,
 * and the result holds for the lanes that share it with the lane `first`. */
#define FOR_EACH_DYNAMICS(first, view, cells)                                                                          \
  FOR_EACH_LANE(first)                                                                                                 \
    if (is_first_of_its_dynamics(view, cells, first))

OPERATOR Relaxation gather_relaxation(const LatticeView *view, const Indices *cells, int first) {
  CellFields fields = {to_real(0), to_real(0)};
  FOR_EACH_LANE(lane) gather_fields(view, cells->of[lane], lane, &fields);
  const uint8_t mask = view->features & FEATURE_DISPATCH ? view->mask[cells->of[first]] : 0;
  return with_fields(cell_relaxation(view, mask, view->features), view, fields);
}

#ifdef WHORL_VECTOR_BYTES
#include "kernels/moment_lanes.h"

OPERATOR void scatter_series(const LatticeView *view, const Indices *cells, int first, const Hermite *series) {
  float of_lane[LANES][MOMENTS];
  separate_cells(moments_of_series(series), of_lane);
  FOR_EACH_LANE(lane)
    if (share_dynamics(view, cells, lane, first)) store_at(view, &view->state, cells->of[lane], of_lane[lane]);
}

OPERATOR void expect_cell(const LatticeView *view, uint32_t cell) { prefetch_cell(&view->state, cell); }
#else
OPERATOR void expect_cell(const LatticeView *view __attribute__((unused)), uint32_t cell __attribute__((unused))) {}

OPERATOR Moments gather_moments(const LatticeView *view, const uint32_t cells[LANES]) {
  return load_moments(view, cells[0]);
}

OPERATOR void scatter_series(const LatticeView *view, const Indices *cells, int first, const Hermite *series) {
  set_series(view, cells->of[first], series);
}
#endif
