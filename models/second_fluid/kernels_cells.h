/* The kernels that read or write one cell. */
#pragma once
#include "models/second_fluid/mixture.h"

OPERATOR MixedCell load_mixture(const FluidArguments *a, uint32_t cell) {
  const MixedCell loaded = {load_moments(&a->view, cell), a->share[cell], load_interface(a, cell),
                            sponge_at(&a->view, cell)};
  return loaded;
}

OPERATOR void store_mixture(const FluidArguments *a, uint32_t cell, Moments m, scalar share) {
  store_moments(&a->view, &a->next, cell, m);
  a->next_share[cell] = share;
  a->distance[cell] = distance_of(share);
}

OPERATOR void find_distance(const FluidArguments *a, size_t cell) { a->distance[cell] = distance_of(a->share[cell]); }
PARALLEL_FOR(find_distances, FluidArguments, find_distance)

OPERATOR void damp_cell(const FluidArguments *a, size_t cell) {
  if (!mask_is_own_fluid(a->view.mask[cell])) return;
  Moments m = load_moments(&a->view, (uint32_t)cell);
  FOR_EACH_AXIS(axis)
    m.of[MOMENTUM + axis] -= a->damping * (m.of[MOMENTUM + axis] + R(0.5) * NUMBER(a->view.now->acceleration[axis]));
  set_moments(&a->view, (uint32_t)cell, m);
}
PARALLEL_FOR(damp, FluidArguments, damp_cell)

OPERATOR void save_cell_pressure(const FluidArguments *a, size_t cell) {
  a->next_share[cell] = load_moments(&a->view, (uint32_t)cell).of[DENSITY];
}
PARALLEL_FOR(save_pressure, FluidArguments, save_cell_pressure)

OPERATOR void restore_cell_pressure(const FluidArguments *a, size_t cell) {
  Moments m = load_moments(&a->view, (uint32_t)cell);
  m.of[DENSITY] = a->next_share[cell];
  a->next_share[cell] = 0;
  if (mask_is_own_fluid(a->view.mask[cell])) set_moments(&a->view, (uint32_t)cell, m);
}
PARALLEL_FOR(restore_pressure, FluidArguments, restore_cell_pressure)

OPERATOR void hash_share(const FluidArguments *a, size_t cell, Tally *tally) {
  if (!mask_is_own_fluid(a->view.mask[cell])) return;
  int at[3];
  block_coordinates(&a->view.block, (uint32_t)cell, at);
  tally->sum[0] += mix_bits(mix_bits(block_global_index(&a->view.block, at[0], at[1], at[2]) + 1) +
                            double_bits((double)a->share[cell] + 0.0));
}
PARALLEL_SUM(sum_share_hashes, FluidArguments, hash_share)
