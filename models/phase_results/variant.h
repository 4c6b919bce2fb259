/* The kernels that measure a phase. The build compiles them for each variant and back end. */
#pragma once
#include "kernels/cell_parameters.h"
#include "models/phase_results/kernels.h"

typedef struct {
  int at[3];
  uint32_t cell;
  double share;
} FilledCell;

OPERATOR FilledCell filled_cell(const LatticeView *view, const void *share, size_t item) {
  const Block *block = &view->block;
  const CellSet all = {{0, 0, 0}, {1, 1, 1}, {block->size[0], block->size[1], block->size[2]}, NULL, 0};
  FilledCell filled;
  cell_set_coordinates(&all, (uint32_t)item, filled.at);
  filled.cell = block_index(block, filled.at[0], filled.at[1], filled.at[2]);
  filled.share = share ? ((const scalar *)share)[filled.cell] : 1;
  if (!mask_is_own_fluid(view->mask[filled.cell]) || cell_is_covered(view, filled.cell)) filled.share = 0;
  return filled;
}

OPERATOR double place_along(const PhaseArguments *a, const FilledCell *filled, int axis) {
  const int count = a->view.block.domain[axis],
            from_start = a->view.block.first[axis] + filled->at[axis] - a->start[axis];
  return (from_start + (from_start < 0 ? count : 0) + 0.5) * (1.0 / count);
}

OPERATOR void sum_moments_of_cell(const PhaseArguments *a, size_t item, Tally *tally) {
  const FilledCell filled = filled_cell(&a->view, a->share, item);
  if (filled.share == 0) return;
  const Flow flow = flow_of(load_moments(&a->view, filled.cell));
  const Relaxation r = bulk_relaxation_at(&a->view, filled.cell, a->view.features);
  tally->sum[PHASE_VOLUME] += to_fixed_point(filled.share);
  FOR_EACH_AXIS(axis) {
    tally->sum[PHASE_PLACE + axis] += to_fixed_point(filled.share * place_along(a, &filled, axis));
    tally->sum[PHASE_VELOCITY + axis] += to_fixed_point(filled.share * fluid_velocity(&flow, &r, axis));
  }
}
PARALLEL_SUM(sum_phase_moments, PhaseArguments, sum_moments_of_cell)

/* A triangular wave in place of cos(2 pi turns), for turns from -1 to 1. */
OPERATOR double rough_cosine(double turns) { return fabs(4 * fabs(turns) - 2) - 1; }

/* Takes each axis as a circle, and sums the cells' directions on it (Bai and Breen 2008). */
OPERATOR void sum_directions_of_cell(const PhaseArguments *a, size_t item, Tally *tally) {
  const FilledCell filled = filled_cell(&a->view, a->share, item);
  if (filled.share == 0) return;
  tally->sum[PHASE_VOLUME] += to_fixed_point(filled.share);
  FOR_EACH_AXIS(axis) {
    const double turns = place_along(a, &filled, axis);
    tally->sum[PHASE_COSINE + axis] += to_fixed_point(filled.share * rough_cosine(turns));
    tally->sum[PHASE_SINE + axis] += to_fixed_point(filled.share * rough_cosine(turns - 0.25));
  }
}
PARALLEL_SUM(sum_phase_directions, PhaseArguments, sum_directions_of_cell)

OPERATOR void sample_gauge_cell(const GaugeArguments *a, size_t item) {
  const uint32_t cell = a->cells[item];
  const GaugeSample sample = {(float)((const scalar *)a->share)[cell],
                              (uint32_t)(cell_is_covered(&a->view, cell) ? GAUGE_COVERED : GAUGE_FLUID)};
  a->samples[item] = sample;
}
PARALLEL_FOR(sample_gauge_cells, GaugeArguments, sample_gauge_cell)

OPERATOR void copy_share(const DropArguments *a, size_t item) {
  const FilledCell filled = filled_cell(&a->view, a->in, item);
  ((scalar *)a->out)[filled.cell] = R(filled.share);
}
PARALLEL_FOR(copy_shares, DropArguments, copy_share)

OPERATOR void find_way(const DropArguments *a, size_t item) {
  const FilledCell filled = filled_cell(&a->view, a->in, item);
  const Neighbours around = block_neighbours(&a->view.block, filled.cell);
  double most = filled.share;
  int way = NO_WAY;
  UNROLLED(face, 2 * D) {
    const uint32_t next = neighbour_across(&around, face);
    if (!mask_is_fluid(a->view.mask[next]) || ((const scalar *)a->in)[next] <= most) continue;
    most = ((const scalar *)a->in)[next];
    way = face;
  }
  ((scalar *)a->out)[filled.cell] = R(filled.share > a->threshold ? NO_WAY : way);
}
PARALLEL_FOR(find_ways, DropArguments, find_way)

OPERATOR void pass_on_share(const DropArguments *a, size_t item) {
  const FilledCell filled = filled_cell(&a->view, a->in, item);
  const Neighbours around = block_neighbours(&a->view.block, filled.cell);
  const scalar *ways = (const scalar *)a->ways;
  scalar amount = ways[filled.cell] == NO_WAY ? R(filled.share) : 0;
  UNROLLED(face, 2 * D) {
    const uint32_t next = neighbour_across(&around, face);
    if (mask_is_fluid(a->view.mask[next]) && ways[next] == R(face ^ 1)) amount += ((const scalar *)a->in)[next];
  }
  ((scalar *)a->out)[filled.cell] = amount;
}
PARALLEL_FOR(pass_on_shares, DropArguments, pass_on_share)

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(PhaseKernels, phase_results) = {sum_phase_moments, sum_phase_directions, sample_gauge_cells, copy_shares,
                                              find_ways,         pass_on_shares};
