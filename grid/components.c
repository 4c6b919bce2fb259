#include "grid/components.h"

Border cluster_border(const Frame *frame, const Block *block, int size, uint32_t place, uint64_t group) {
  const CellSet all = cell_set_of_block(block);
  int at[3];
  cell_set_coordinates(&all, place, at);
  for (int a = 0; a < 3; a++) at[a] = (at[a] + block->first[a]) * size;
  return (Border){box_place(box_of_domain(frame->cells), at), group, (uint64_t)size};
}

static int by_cell(const void *a, const void *b) {
  const uint64_t first = ((const Border *)a)->cell, second = ((const Border *)b)->cell;
  return (first > second) - (first < second);
}

uint32_t group_root(Member *members, uint32_t group, int periods[3]) {
  uint32_t root = group;
  periods[0] = periods[1] = periods[2] = 0;
  for (; members[root].parent != root; root = members[root].parent)
    for (int a = 0; a < 3; a++) periods[a] += members[root].periods[a];
  int left[3] = {periods[0], periods[1], periods[2]};
  while (group != root) {
    const Member before = members[group];
    members[group] = (Member){root, {left[0], left[1], left[2]}, 0};
    for (int a = 0; a < 3; a++) left[a] -= before.periods[a];
    group = before.parent;
  }
  return root;
}

/* Joins two groups. `next` follows `group` along the axis, across the periodic face if `wraps` is set. */
static void join(Member *members, uint32_t group, uint32_t next, int axis, bool wraps) {
  int here[3], there[3];
  const uint32_t root = group_root(members, group, here), other = group_root(members, next, there);
  here[axis] += wraps;
  for (int a = 0; a < 3; a++) {
    if (root != other) members[other].periods[a] = here[a] - there[a];
    if (root == other && here[a] != there[a]) members[root].endless |= 1 << a;
  }
  members[other].parent = root;
  members[root].endless |= members[other].endless;
}

const Border *border_at(const Border *borders, size_t count, const Frame *frame, const int at[3], int size) {
  const int corner[3] = {at[0] / size * size, at[1] / size * size, at[2] / size * size};
  const Border wanted = {box_place(box_of_domain(frame->cells), corner), 0, 0};
  const Border *found = bsearch(&wanted, borders, count, sizeof *borders, by_cell);
  return found && found->size == (uint64_t)size ? found : NULL;
}

/* Each cell looks for a neighbour of its own size on its upper side, and for a coarser one on either side. */
static void join_neighbours(Member *members, const Border *borders, size_t count, const Frame *frame) {
  for (int face = 0; face < 2 * frame->dimensions; face++)
    for (const Border *border = borders; border < borders + count; border++) {
      const int axis = face / 2, above = face % 2, size = (int)border->size, length = frame->cells[axis];
      int at[3];
      uint64_t rest = border->cell;
      for (int a = 0; a < 3; a++) {
        at[a] = (int)(rest % (uint64_t)frame->cells[a]);
        rest /= (uint64_t)frame->cells[a];
      }
      at[axis] += above ? size : -1;
      const bool wraps = at[axis] < 0 || at[axis] >= length;
      if (wraps && !frame->periodic[axis]) continue;
      at[axis] = (at[axis] + length) % length;
      const Border *next = above ? border_at(borders, count, frame, at, size) : NULL;
      if (!next) next = border_at(borders, count, frame, at, 2 * size);
      if (!next) continue;
      const Border *lower = above ? border : next, *upper = above ? next : border;
      join(members, (uint32_t)lower->group, (uint32_t)upper->group, axis, wraps);
    }
}

Member *groups_join(size_t count, Border *borders, size_t border_count, const Frame *frame) {
  Member *members = g_new0(Member, count + 1);
  for (size_t g = 0; g < count; g++) members[g].parent = (uint32_t)g;
  qsort(borders, border_count, sizeof *borders, by_cell);
  join_neighbours(members, borders, border_count, frame);
  return members;
}
