/* Labels connected components by a lock-free union-find. A parent's index is never above its child's, so each root is
 * its group's first cell, whatever order the threads ran in. */
#pragma once
#include "lattice/labelling.h"

OPERATOR void count_row(const LabelArguments *a, size_t row) {
  const uint8_t *flags = a->flags + row * (size_t)a->block.size[0];
  uint32_t count = 0;
  for (int x = 0; x < a->block.size[0]; x++) count += flags[x];
  a->row_counts[row] = count;
}
PARALLEL_FOR(count_rows, LabelArguments, count_row)

OPERATOR void place_coordinates(const Block *block, uint32_t place, int at[3]) {
  const uint32_t row = place / (uint32_t)block->size[0];
  at[0] = (int)(place - row * (uint32_t)block->size[0]);
  at[1] = (int)(row % (uint32_t)block->size[1]);
  at[2] = (int)(row / (uint32_t)block->size[1]);
}

OPERATOR uint32_t place_stride(const Block *block, int axis) {
  return (axis > 0 ? (uint32_t)block->size[0] : 1) * (axis > 1 ? (uint32_t)block->size[1] : 1);
}

OPERATOR bool follows_in_row(const LabelArguments *a, size_t item) {
  return item > 0 && a->list[item - 1] + 1 == a->list[item] && a->list[item] % (uint32_t)a->block.size[0] != 0;
}

OPERATOR void start_cell(const LabelArguments *a, size_t item) {
  a->parent[item] = (uint32_t)item - follows_in_row(a, item);
}
PARALLEL_FOR(start_labels, LabelArguments, start_cell)

OPERATOR uint32_t root_of(uint32_t *parent, uint32_t item) {
  for (uint32_t above = atomic_load32(&parent[item]); above != item;) {
    const uint32_t next = atomic_load32(&parent[above]);
    if (next != above) atomic_min32(&parent[item], next);
    item = above;
    above = next;
  }
  return item;
}

OPERATOR void unite(uint32_t *parent, uint32_t a, uint32_t b) {
  for (a = root_of(parent, a), b = root_of(parent, b); a != b;) {
    const uint32_t high = a > b ? a : b, low = a > b ? b : a, before = atomic_min32(&parent[high], low);
    if (before == high) return;
    a = root_of(parent, before); /* another thread linked `high` first, so join its parent instead */
    b = root_of(parent, low);
  }
}

/* Finds the index of a place that is known to be in the list, at most `reach` entries before `item`. */
OPERATOR uint32_t index_of(const uint32_t *list, uint32_t item, uint32_t reach, uint32_t place) {
  uint32_t low = item > reach ? item - reach : 0, high = item;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (list[middle] < place)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

OPERATOR bool touches_ghost(const LabelArguments *a, const int at[3]) {
  bool touches = false;
  UNROLLED(face, 6) {
    int next[3] = {at[0], at[1], at[2]};
    next[face / 2] += face % 2 ? 1 : -1;
    if (next[face / 2] >= 0 && next[face / 2] < a->block.size[face / 2])
      touches |= mask_is_copy(a->mask[block_index(&a->block, next[0], next[1], next[2])]);
  }
  return touches;
}

OPERATOR void join_cell(const LabelArguments *a, size_t item) {
  const Block *block = &a->block;
  const uint32_t place = a->list[item];
  int at[3];
  place_coordinates(block, place, at);
  bool on_border = a->mask && touches_ghost(a, at);
  UNROLLED(axis, 3) {
    const uint32_t stride = place_stride(block, axis);
    if (at[axis] == block->size[axis] - 1)
      on_border |= block_global_coordinate(block, axis, at[axis] + 1) >= 0;
    else
      on_border |= a->flags[place + stride] && place + stride > a->list[a->count - 1];
    if (at[axis] == 0) {
      on_border |= block_global_coordinate(block, axis, -1) >= 0;
    } else if (axis > 0 && a->flags[place - stride]) {
      const bool earlier_piece = place - stride < a->list[0];
      on_border |= earlier_piece;
      /* Two runs that touch need joining only once. */
      if (!earlier_piece && !(follows_in_row(a, item) && a->flags[place - stride - 1]))
        unite(a->parent, (uint32_t)item, index_of(a->list, (uint32_t)item, stride, place - stride));
    }
  }
  a->on_border[item] = on_border;
}
PARALLEL_FOR(join_labels, LabelArguments, join_cell)

OPERATOR void find_cell_root(const LabelArguments *a, size_t item) {
  a->label[item] = root_of(a->parent, (uint32_t)item);
  a->is_root[item] = a->label[item] == item;
  a->order[item] = (uint32_t)item;
}
PARALLEL_FOR(find_roots, LabelArguments, find_cell_root)

OPERATOR void number_cell(const LabelArguments *a, size_t item) { a->label[item] = a->roots_before[a->label[item]]; }
PARALLEL_FOR(number_groups, LabelArguments, number_cell)

OPERATOR void list_border_cell(const LabelArguments *a, size_t item) {
  const BorderCell cell = {a->list[a->borders[item]], a->label[a->borders[item]]};
  ((BorderCell *)a->out)[item] = cell;
}
PARALLEL_FOR(list_borders, LabelArguments, list_border_cell)

OPERATOR void raise_to(uint64_t *most, uint64_t value) { *most = value > *most ? value : *most; }

OPERATOR void add_to_group(GroupSums *sums, const LabelArguments *a, uint32_t item) {
  const double value = a->wide ? ((const double *)a->values)[item] : ((const float *)a->values)[item];
  int at[3];
  place_coordinates(&a->block, a->list[item], at);
  sums->cells++;
  UNROLLED(axis, 3) {
    const uint64_t global = (uint64_t)a->block.first[axis] + (uint64_t)at[axis];
    sums->coordinate_sum[axis] += global;
    raise_to(&sums->inverted_low[axis], ~global);
    raise_to(&sums->high[axis], global);
  }
  sums->integral_low += low_half(to_fixed_point(value));
  sums->integral_high += high_half(to_fixed_point(value));
  raise_to(&sums->peak, (uint64_t)peak_key((float)value, a->absolute) << 32 | ~a->list[item]);
}

OPERATOR void publish_group(GroupSums *total, const GroupSums *part) {
  atomic_add(&total->cells, part->cells);
  UNROLLED(axis, 3) {
    atomic_add(&total->coordinate_sum[axis], part->coordinate_sum[axis]);
    atomic_max(&total->inverted_low[axis], part->inverted_low[axis]);
    atomic_max(&total->high[axis], part->high[axis]);
  }
  atomic_add(&total->integral_low, part->integral_low);
  atomic_add(&total->integral_high, part->integral_high);
  atomic_max(&total->peak, part->peak);
}

/* A segmented reduction: each thread sums a short run of the sorted cells, and adds its sums to a group's total
 * wherever the group changes. */
OPERATOR void sum_run(const LabelArguments *a, size_t run) {
  const uint32_t first = (uint32_t)run * LABEL_RUN, end = a->count - first < LABEL_RUN ? a->count : first + LABEL_RUN;
  const GroupSums none = {0};
  GroupSums sums = none;
  for (uint32_t i = first; i < end; i++) {
    const uint32_t group = a->label[i] - a->first_group;
    if (group >= a->groups) continue;
    add_to_group(&sums, a, a->order[i]);
    if (i + 1 < end && a->label[i + 1] == a->label[i]) continue;
    publish_group((GroupSums *)a->out + group, &sums);
    sums = none;
  }
}
PARALLEL_FOR(sum_groups, LabelArguments, sum_run)

static const Labelling labelling = {count_rows,    start_labels, join_labels, find_roots,
                                    number_groups, list_borders, sum_groups};
