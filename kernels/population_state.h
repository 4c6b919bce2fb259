/* A state kept as populations before collision, in cyclic columns. */
#pragma once
#include "kernels/physics.h"

OPERATOR scalar *population(const LatticeView *view, int i, uint32_t cell) {
  return (scalar *)view->state.column[i] + cell;
}

OPERATOR void load_populations(const LatticeView *view, uint32_t cell, scalar f[Q]) {
  FOR_EACH_DIRECTION(i) f[i] = *population(view, i, cell);
}

OPERATOR void store_populations(const LatticeView *view, uint32_t cell, const scalar f[Q]) {
  FOR_EACH_DIRECTION(i) *population(view, i, cell) = f[i];
}

/* What every storage offers to the kernels that they share. */
enum { STATE_NUMBERS = Q };

OPERATOR void load_state(const LatticeView *view, uint32_t cell, scalar numbers[STATE_NUMBERS]) {
  load_populations(view, cell, numbers);
}

OPERATOR Moments load_moments(const LatticeView *view, uint32_t cell) {
  scalar f[Q];
  load_populations(view, cell, f);
  return moments_of(f);
}

OPERATOR void set_cell(const LatticeView *view, const int at[3], const scalar f[Q]) {
  store_populations(view, block_index(&view->block, at[0], at[1], at[2]), f);
}
