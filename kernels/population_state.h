/* A state kept as populations before collision, in cyclic columns. */
#pragma once
#include "kernels/physics.h"
#include "operators/hermite.h"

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
enum { STATE_NUMBERS = Q, KEEPS_POPULATIONS = true };

OPERATOR void load_state(const LatticeView *view, uint32_t cell, scalar numbers[STATE_NUMBERS]) {
  load_populations(view, cell, numbers);
}

OPERATOR Moments load_moments(const LatticeView *view, uint32_t cell) {
  scalar f[Q];
  load_populations(view, cell, f);
  return moments_of(f);
}

OPERATOR void set_series(const LatticeView *view, uint32_t cell, const Hermite *series) {
  scalar f[Q];
  hermite_expand(series, f);
  store_populations(view, cell, f);
}

OPERATOR void add_populations(const LatticeView *view, uint32_t cell, const scalar more[Q]) {
  FOR_EACH_DIRECTION(i) *population(view, i, cell) += more[i];
}
