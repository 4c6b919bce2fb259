/* Collides the listed cells of population storage. The masked sweeps are in the back ends. */
#pragma once
#include "kernels/population_state.h"
#include "operators/collide.h"
#include "operators/statistics.h"

/* Returns the offset in a column to the neighbour in direction i, along only the axes whose bits are set. */
OPERATOR uint32_t link_offset(const Block *block, int i, int axes) {
  uint32_t offset = 0;
  FOR_EACH_AXIS(a) offset += axes >> a & 1 ? (uint32_t)velocity(i, a) * block->stride[a] : 0;
  return offset;
}

/* Puts the populations that leave an end of a row into the halo: across the periodic face, or reversed by a wall. */
OPERATOR void close_row(const LatticeView *view, uint32_t cell, const scalar f[Q]) {
  const Block *block = &view->block;
  const uint32_t x = (cell - block->origin) % block->stride[1], length = (uint32_t)block->size[0];
  UNROLLED(end, 2) {
    if (x != (end ? length - 1 : 0) || view->row_end[end] == ROW_OPEN) continue;
    FOR_EACH_DIRECTION(i) {
      if (velocity(i, 0) != (end ? 1 : -1)) continue;
      if (view->row_end[end] == ROW_WRAPS)
        *population(view, i, end ? cell - length : cell + length) = f[i];
      else
        *population(view, opposite(i), cell + link_offset(block, i, 7)) = f[i];
    }
  }
}

/* Collides a cell by the dynamics that its mask names. */
OPERATOR void collide_dispatched(const LatticeView *view, uint32_t cell, Tally *tally) {
  const Dynamics *dynamics = dynamics_of(view, view->mask[cell]);
  const Relaxation r = relaxation_at(view, cell, view->features);
  scalar f[Q];
  load_populations(view, cell, f);
  const Flow flow = flow_of(moments_of(f));
  if (tally) tally_flow(tally, &flow, &r);
  collide(dynamics->collision, f, &flow, &r);
  if (view->sparse.words) {
    const Places places = places_of_sparse_cell(view, sparse_index_of(&view->sparse, cell));
    FOR_EACH_DIRECTION(i) *held_by_sparse_cell(view, &places, opposite(i)) = f[i];
    return;
  }
  FOR_EACH_DIRECTION(i) *population(view, i, cell) = f[i];
  close_row(view, cell, f);
}

OPERATOR void collide_listed_cell(const StepArguments *a, size_t item) {
  collide_dispatched(&a->view, a->list[item], NULL);
}
PARALLEL_FOR(collide_listed, StepArguments, collide_listed_cell)

OPERATOR void collide_and_tally_listed_cell(const StepArguments *a, size_t item, Tally *tally) {
  collide_dispatched(&a->view, a->list[item], tally);
}
PARALLEL_SUM(collide_and_tally_listed, StepArguments, collide_and_tally_listed_cell)

static void update_listed(Stream stream, size_t count, const StepArguments *a) {
  (a->totals ? collide_and_tally_listed : collide_listed)(stream, count, a);
}
