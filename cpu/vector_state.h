/* Defines load_moment_lanes, which reads the moments of a vector of consecutive cells from any storage. The models' CPU
 * sweeps use it. */
#pragma once
#ifdef WHORL_MOMENTS
#include "kernels/moment_state.h"

OPERATOR Moments load_moment_lanes(const LatticeView *view, uint32_t cell) {
  Moments m;
  for (uint32_t lane = 0; lane < LANES; lane++) {
    const StoredCell stored = load_stored(&view->state, cell + lane);
    float decoded[MOMENTS];
    decode_cell(&view->fixed, &stored, decoded);
    UNROLLED(k, MOMENTS) m.of[k][lane] = decoded[k];
  }
  return m;
}

#else
#include "kernels/cell_parameters.h"

static __attribute__((noinline)) void gather_cells(const LatticeView *view, uint32_t first, real f[Q]) {
  for (uint32_t lane = 0; lane < LANES; lane++) {
    const uint32_t sparse_index = sparse_index_of(&view->sparse, first + lane);
    for (int i = 0; i < Q; i++) {
      const PopulationAddress address = incoming_address(&view->sparse, view->state.swapped, sparse_index, Q, i);
      f[i][lane] = ((const scalar *)view->state.column[address.column])[address.place];
    }
  }
}

OPERATOR Moments load_moment_lanes(const LatticeView *view, uint32_t cell) {
  real f[Q];
  if (view->sparse.words)
    gather_cells(view, cell, f);
  else
    FOR_EACH_DIRECTION(i) f[i] = *(const UnalignedReal *)((const scalar *)view->state.column[i] + cell);
  return moments_of(f);
}

#endif
