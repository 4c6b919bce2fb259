/* Loads and stores a cell's moments before collision, in fp32 or, with WHORL_FIXED16, in 16 bits. All moments but the
 * last lie in packs that one instruction loads. The last has a column of its own. */
#pragma once
#include "kernels/cell_parameters.h"
#include "operators/cumulant.h"
#include "operators/fixed16.h"

#ifdef WHORL_FIXED16
enum { FIXED16 = 1, PACKS = 1, PACK_WORDS = (MOMENTS - 1) / 2 };
typedef uint16_t LastMoment;
#else
enum { FIXED16 = 0, PACKS = (MOMENTS - 1) / 4, PACK_WORDS = 4 };
typedef uint32_t LastMoment;
#endif

typedef struct __attribute__((aligned(4 * PACK_WORDS))) {
  uint32_t word[PACK_WORDS];
} Pack;

typedef struct {
  Pack pack[PACKS];
  uint32_t last;
} StoredCell;

OPERATOR StoredCell load_stored(const Columns *state, uint32_t cell) {
  StoredCell stored;
  UNROLLED(p, PACKS) stored.pack[p] = ((const Pack *)state->column[p])[cell];
  stored.last = ((const LastMoment *)state->column[PACKS])[cell];
  return stored;
}

#ifndef __CUDACC__
/* Cells in a list lie too far apart for the CPU to fetch them ahead by itself. */
OPERATOR void prefetch_cell(const Columns *state, uint32_t cell) {
  UNROLLED(p, PACKS) __builtin_prefetch((const Pack *)state->column[p] + cell, 0, 2);
  __builtin_prefetch((const LastMoment *)state->column[PACKS] + cell, 0, 2);
}
#endif

OPERATOR void decode_cell(const FixedGrid *grid, const StoredCell *stored, float m[MOMENTS]) {
  UNROLLED(k, MOMENTS - 1) {
    const int word = FIXED16 ? k / 2 : k;
    const uint32_t bits = stored->pack[word / PACK_WORDS].word[word % PACK_WORDS];
    m[k] = FIXED16 ? fixed_decode(grid, k, k % 2 ? bits >> 16 : bits & 0xffffU) : float_from_bits(bits);
  }
  m[MOMENTS - 1] = FIXED16 ? fixed_decode(grid, MOMENTS - 1, stored->last) : float_from_bits(stored->last);
}

/* The low 32 bits of the global index are enough to key the dither. */
OPERATOR void store_cell(const FixedGrid *grid, const Columns *state, uint32_t cell, float m[MOMENTS],
                         uint32_t global_cell, uint32_t seed) {
  if (FIXED16 && __builtin_expect(!fixed_in_range(grid, m), 0)) {
    UNROLLED(k, MOMENTS) m[k] = fixed_clamp(grid, k, m[k]);
    if (!mask_is_copy(grid->mask[cell])) atomic_add(grid->clipped, 1);
  }
  const uint32_t dither = dither_bits(global_cell, seed);
  uint32_t code[MOMENTS];
  UNROLLED(k, MOMENTS) code[k] = FIXED16 ? fixed_encode(grid, k, m[k], dither) : float_bits(m[k]);
  UNROLLED(p, PACKS) {
    Pack pack;
    UNROLLED(w, PACK_WORDS)
      pack.word[w] = FIXED16 ? join_low_halves(code[w + w], code[w + w + 1]) : code[p * PACK_WORDS + w];
    ((Pack *)state->column[p])[cell] = pack;
  }
  ((LastMoment *)state->column[PACKS])[cell] = (LastMoment)code[MOMENTS - 1];
}

OPERATOR uint32_t dither_seed(const LatticeView *view) { return FIXED16 ? view->now->dither_seed : 0; }

OPERATOR Hermite relax_moments(Moments m, const Relaxation *r) {
  const Flow flow = flow_of(m);
  return relax_regularized(&flow, r);
}

/* Beside a modelled wall the sweep lets solid cells send nothing, whatever they hold; see Guess.returned. */
OPERATOR bool sends_nothing(uint8_t mask, int features) {
  return features & FEATURE_EDDY_FIELD && !mask_is_fluid(mask);
}

OPERATOR void store_at(const LatticeView *view, const Columns *state, uint32_t cell, float m[MOMENTS]) {
  int at[3] = {0, 0, 0};
  if (FIXED16) block_coordinates(&view->block, cell, at);
  store_cell(&view->fixed, state, cell, m, (uint32_t)block_global_index(&view->block, at[0], at[1], at[2]),
             dither_seed(view));
}

OPERATOR Moments moments_of_series(const Hermite *series) {
  Moments m;
  m.of[DENSITY] = series->excess;
  FOR_EACH_AXIS(a) m.of[MOMENTUM + a] = series->velocity[a];
  UNROLLED(a, D - 1) m.of[NORMAL + a] = series->normal[a] - series->normal[D - 1];
  FOR_EACH_SHEAR(s) m.of[SHEAR + s] = series->shear[s];
  return m;
}

#ifndef WHORL_VECTOR_BYTES
/* Every storage defines the following for the kernels that they share. */
enum { STATE_NUMBERS = MOMENTS, STORES_POPULATIONS = false };

OPERATOR void load_state(const LatticeView *view, uint32_t cell, scalar numbers[STATE_NUMBERS]) {
  const StoredCell stored = load_stored(&view->state, cell);
  decode_cell(&view->fixed, &stored, numbers);
}

OPERATOR Moments load_moments(const LatticeView *view, uint32_t cell) {
  Moments m;
  load_state(view, cell, m.of);
  return m;
}

OPERATOR void store_moments(const LatticeView *view, const Columns *state, uint32_t cell, Moments m) {
  store_at(view, state, cell, m.of);
}

OPERATOR void set_moments(const LatticeView *view, uint32_t cell, Moments m) {
  store_moments(view, &view->state, cell, m);
}

OPERATOR void set_series(const LatticeView *view, uint32_t cell, const Hermite *series) {
  set_moments(view, cell, moments_of_series(series));
}

OPERATOR void add_populations(const LatticeView *view, uint32_t cell, const scalar more[Q]) {
  Moments m = load_moments(view, cell);
  const Moments added = moments_of(more);
  UNROLLED(k, MOMENTS) m.of[k] += added.of[k];
  set_moments(view, cell, m);
}

OPERATOR scalar crossed_link(const LatticeView *view __attribute__((unused)), const void *records, uint32_t l) {
  return ((const scalar *)records)[l];
}
#endif
