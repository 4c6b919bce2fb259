/* The kernels of a free surface that pass over the whole block: at the start, and once in many steps. */
#pragma once
#include "models/liquid/kernels_convert.h"

OPERATOR uint32_t tile_at(const LiquidArguments *a, const int at[3]) {
  return (uint32_t)((at[2] / a->tile_size[2] * a->tile_counts[1] + at[1] / a->tile_size[1]) * a->tile_counts[0] +
                    at[0] / SEGMENT);
}

OPERATOR void count_segment(const LiquidArguments *a, size_t item) {
  const Block *block = &a->view.block;
  const size_t row = item / (size_t)a->tile_counts[0];
  const int at[3] = {(int)(item % (size_t)a->tile_counts[0]) * SEGMENT, (int)(row % (size_t)block->size[1]),
                     (int)(row / (size_t)block->size[1])};
  const uint8_t *kinds = a->wet.kind + block_index(block, at[0], at[1], at[2]);
  uint64_t liquid = 0, interface = 0;
  for (int x = 0; x < SEGMENT && at[0] + x < block->size[0]; x++) {
    liquid += kinds[x] == KIND_LIQUID;
    interface += kinds[x] == KIND_INTERFACE;
  }
  if (liquid | interface) atomic_add(&a->tile_cells[tile_at(a, at)], interface << 32 | liquid);
}
PARALLEL_FOR(count_segments, LiquidArguments, count_segment)

OPERATOR void regroup_cell(const LiquidArguments *a, size_t item) {
  const uint32_t cell = (uint32_t)item;
  if (!mask_is_own_fluid(a->view.mask[cell])) return;
  const int kind = kind_at(a, cell);
  int at[3];
  block_coordinates(&a->view.block, cell, at);
  const bool in_tile = a->tile_is_swept[tile_at(a, at)] && !(a->settles && a->claims[cell]);
  assign_kernel(a, cell, kind, (uint8_t)((a->wet.role[cell] & ~ROLE_IN_TILE) | (in_tile ? ROLE_IN_TILE : 0)));
  if (kind != KIND_INTERFACE) return;
  const scalar before = a->mass[cell];
  a->mass[cell] += a->factor;
  put_aside(a, cell, before - a->mass[cell]);
}
PARALLEL_FOR(regroup_cells, LiquidArguments, regroup_cell)

/* Gas on either side of a thin wall is kept apart by leaving out the cells that the wall runs through. */
OPERATOR bool is_open_gas(const LiquidArguments *a, uint32_t cell) {
  return a->wet.kind[cell] == KIND_GAS && mask_is_fluid(a->view.mask[cell]) && !(a->view.mask[cell] & MASK_SHEET);
}

/* A run ends with the gas, or with the block. */
OPERATOR void list_row(const LiquidArguments *a, size_t item) {
  const Block *block = &a->view.block;
  const int y = (int)(item % (size_t)block->size[1]), z = (int)(item / (size_t)block->size[1]);
  const uint32_t first = block_index(block, 0, y, z), length = (uint32_t)block->size[0],
                 low = (uint32_t)block->first[0];
  for (uint32_t x = 0; x < length; x++) {
    if (!is_open_gas(a, first + x)) continue;
    GasRun run = {(uint32_t)((block->first[2] + z) * block->domain[1] + block->first[1] + y), low + x, 0,
                  a->wet.bubble[first + x], 0};
    for (; x < length && is_open_gas(a, first + x) && a->wet.bubble[first + x] == run.bubble; x++)
      run.is_vented |= a->wet.role[first + x] & ROLE_VENT;
    run.high = low + x--;
    const uint32_t place = atomic_take(a->changing_count);
    if (place < a->most_runs) a->runs[place] = run;
  }
}
PARALLEL_FOR(list_runs, LiquidArguments, list_row)

OPERATOR void paint_run(const LiquidArguments *a, size_t item) {
  const Block *block = &a->view.block;
  const GasRun run = a->runs[item];
  uint16_t *row = a->wet.bubble + block_index(block, 0, (int)(run.row % (uint32_t)block->domain[1]) - block->first[1],
                                              (int)(run.row / (uint32_t)block->domain[1]) - block->first[2]);
  for (uint32_t x = run.low; x < run.high; x++) row[x - (uint32_t)block->first[0]] = run.bubble;
}
PARALLEL_FOR(paint_runs, LiquidArguments, paint_run)

/* Sums the mass beyond the fill, and a hash of the surface. */
OPERATOR void sum_surplus_cell(const LiquidArguments *a, size_t item, Tally *tally) {
  const uint32_t cell = (uint32_t)item;
  if (!kind_is_wet(a->wet.kind[cell]) || !mask_is_own_fluid(a->view.mask[cell])) return;
  if (kind_at(a, cell) == KIND_LIQUID) {
    tally->sum[SURPLUS_MASS] += to_fixed_point(load_moments(&a->view, cell).of[DENSITY]);
    return;
  }
  int at[3];
  block_coordinates(&a->view.block, cell, at);
  tally->sum[SURPLUS_MASS] += to_fixed_point((double)a->mass[cell] - a->fill[cell]);
  tally->sum[SURPLUS_HASH] +=
      mix_bits(mix_bits(block_global_index(&a->view.block, at[0], at[1], at[2])) + float_bits(a->mass[cell] + 0.0F));
}
PARALLEL_SUM(sum_surplus, LiquidArguments, sum_surplus_cell)

/* Sets a cell's kind from the fills. A cell beside a moving body is not swept while the liquid settles, since the body
 * has no links yet. */
OPERATOR void classify_cell(const LiquidArguments *a, size_t item) {
  const uint32_t cell = (uint32_t)item;
  if (!mask_is_own_fluid(a->view.mask[cell])) return;
  const Site s = site_of(a, cell);
  const scalar fill = a->fill[cell];
  bool touches_gas = false, touches_body = false;
  for (int i = 0; i < Q; i++) {
    if (!is_free(&s, i)) continue;
    const bool is_covered = kind_at(a, neighbour_of(&s, i)) == KIND_COVERED;
    touches_body |= is_covered;
    touches_gas |= !is_covered && a->fill[neighbour_of(&s, i)] == 0;
  }
  if (kind_at(a, cell) == KIND_COVERED) return;
  a->wet.kind[cell] = fill == 0 ? KIND_GAS : fill < 1 || touches_gas ? KIND_INTERFACE : KIND_LIQUID;
  a->claims[cell] = touches_body;
}
PARALLEL_FOR(classify_cells, LiquidArguments, classify_cell)

OPERATOR void damp_cell(const LiquidArguments *a, size_t item) {
  const uint32_t cell = (uint32_t)item;
  if (!kind_is_wet(a->wet.kind[cell]) || !mask_is_own_fluid(a->view.mask[cell])) return;
  Flow flow = flow_of(load_moments(&a->view, cell));
  FOR_EACH_AXIS(axis) {
    const scalar half = R(0.5) * NUMBER(a->view.now->acceleration[axis]);
    flow.velocity[axis] = a->factor * (flow.velocity[axis] + half) - half;
  }
  if (a->factor == 0) flow.excess = 0;
  const Hermite series = hermite_of(&flow, 0);
  set_series(&a->view, cell, &series);
}
PARALLEL_FOR(damp_cells, LiquidArguments, damp_cell)

/* `mass` holds the settled excess density until the initial flow is set again. */
OPERATOR void keep_cell_pressure(const LiquidArguments *a, size_t item) {
  a->mass[item] = load_moments(&a->view, (uint32_t)item).of[DENSITY];
  a->claims[item] = 0;
}
PARALLEL_FOR(keep_pressure, LiquidArguments, keep_cell_pressure)

OPERATOR void add_cell_pressure(const LiquidArguments *a, size_t item) {
  const uint32_t cell = (uint32_t)item;
  if (!kind_is_wet(a->wet.kind[cell]) || !mask_is_own_fluid(a->view.mask[cell])) return;
  Moments m = load_moments(&a->view, cell);
  m.of[DENSITY] = a->mass[cell];
  set_moments(&a->view, cell, m);
  a->mass[cell] = a->fill[cell] * (1 + m.of[DENSITY]);
}
PARALLEL_FOR(add_pressure, LiquidArguments, add_cell_pressure)

OPERATOR void clear_gas_cell(const LiquidArguments *a, size_t item) {
  if (kind_at(a, (uint32_t)item) == KIND_GAS) clear_moments(a, (uint32_t)item);
}
PARALLEL_FOR(clear_gas, LiquidArguments, clear_gas_cell)
