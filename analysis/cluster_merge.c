#include "analysis/cluster_merge.h"

Border cluster_border(const Frame *frame, const Block *block, int size, uint32_t place, uint64_t group) {
  const CellSet all = cell_set_of_block(block);
  int at[3];
  cell_set_coordinates(&all, place, at);
  for (int a = 0; a < 3; a++) at[a] = (at[a] + block->first[a]) * size;
  return (Border){box_place(box_of_domain(frame->cells), at), group, (uint64_t)size};
}

Cluster cluster_from_sums(const GroupSums *sums, const Frame *frame, const Block *block, int size, double factor,
                          bool absolute) {
  const int64_t cell_volume = (int64_t)size * size * (frame->dimensions == 3 ? size : 1);
  const uint64_t weight = (uint64_t)cell_volume * (uint64_t)factor, low = low_half(sums->integral_low) * weight;
  Cluster cluster = {.cells = (int64_t)sums->cells,
                     .volume = (int64_t)sums->cells * cell_volume,
                     .integral_low = low_half(low),
                     .integral_high = (sums->integral_high + (sums->integral_low >> 32)) * weight + (low >> 32),
                     .peak_cell = cluster_border(frame, block, size, ~(uint32_t)sums->peak, 0).cell,
                     .peak_size = size,
                     .peak_key =
                         peak_key((float)factor * peak_value((uint32_t)(sums->peak >> 32), absolute), absolute)};
  for (int a = 0; a < frame->dimensions; a++) {
    cluster.coordinate_sum[a] = (int64_t)sums->coordinate_sum[a] * size * cell_volume + cluster.volume * (size - 1) / 2;
    cluster.low[a] = (int64_t)~sums->inverted_low[a] * size;
    cluster.high[a] = (int64_t)sums->high[a] * size + size - 1;
  }
  return cluster;
}

static void shift(Cluster *cluster, int axis, int64_t cells) {
  cluster->coordinate_sum[axis] += cells * cluster->volume;
  cluster->low[axis] += cells;
  cluster->high[axis] += cells;
}

static void absorb(Cluster *whole, Cluster *part) {
  for (int a = 0; a < 3; a++) {
    whole->coordinate_sum[a] += part->coordinate_sum[a];
    whole->low[a] = MIN(whole->low[a], part->low[a]);
    whole->high[a] = MAX(whole->high[a], part->high[a]);
  }
  whole->cells += part->cells;
  whole->volume += part->volume;
  whole->integral_low += part->integral_low;
  whole->integral_high += part->integral_high;
  if (part->peak_key > whole->peak_key || (part->peak_key == whole->peak_key && part->peak_cell < whole->peak_cell)) {
    whole->peak_key = part->peak_key;
    whole->peak_cell = part->peak_cell;
    whole->peak_size = part->peak_size;
  }
  part->cells = 0;
}

static int by_cell(const void *a, const void *b) {
  const uint64_t first = ((const Border *)a)->cell, second = ((const Border *)b)->cell;
  return (first > second) - (first < second);
}

static int by_size(const void *a, const void *b) {
  const Cluster *first = a, *second = b;
  if (first->volume != second->volume) return first->volume > second->volume ? -1 : 1;
  return (first->peak_cell > second->peak_cell) - (first->peak_cell < second->peak_cell);
}

/* A union-find in which each group also knows how many periods it lies from its parent. */
typedef struct {
  uint32_t parent;
  int periods[3];
  int endless; /* of a root: the axes along which the cluster meets itself */
} Member;

static uint32_t root_and_periods(Member *members, uint32_t group, int periods[3]) {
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

/* `next` follows `group` along an axis, across the periodic face if it `wraps`. */
static void join(Member *members, uint32_t group, uint32_t next, int axis, bool wraps) {
  int here[3], there[3];
  const uint32_t root = root_and_periods(members, group, here), other = root_and_periods(members, next, there);
  here[axis] += wraps;
  for (int a = 0; a < 3; a++) {
    if (root != other) members[other].periods[a] = here[a] - there[a];
    if (root == other && here[a] != there[a]) members[root].endless |= 1 << a;
  }
  members[other].parent = root;
  members[root].endless |= members[other].endless;
}

/* The border cell of this size that holds a point, or NULL. */
static const Border *border_at(const Border *borders, size_t count, const Frame *frame, const int at[3], int size) {
  const int corner[3] = {at[0] / size * size, at[1] / size * size, at[2] / size * size};
  const Border wanted = {box_place(box_of_domain(frame->cells), corner), 0, 0};
  const Border *found = bsearch(&wanted, borders, count, sizeof *borders, by_cell);
  return found && found->size == (uint64_t)size ? found : NULL;
}

/* Each cell looks for one of its own size above it, and for a coarser one on either side. */
static void join_neighbours(Member *members, const Border *borders, size_t count, const Frame *frame) {
  for (int face = 0; face < 2 * frame->dimensions; face++)
    for (const Border *border = borders; border < borders + count; border++) {
      const int axis = face / 2, above = face % 2, size = (int)border->size, length = frame->cells[axis];
      int at[3];
      uint64_t rest = border->cell;
      for (int a = 0; a < 3; rest /= (uint64_t)frame->cells[a++]) at[a] = (int)(rest % (uint64_t)frame->cells[a]);
      at[axis] += above ? size : -1;
      const bool wraps = at[axis] < 0 || at[axis] >= length;
      if (wraps && !frame->periodic[axis]) continue;
      at[axis] = (at[axis] + length) % length;
      const Border *next = above ? border_at(borders, count, frame, at, size) : NULL;
      if (!next) next = border_at(borders, count, frame, at, 2 * size);
      if (next)
        join(members, (uint32_t)(above ? border : next)->group, (uint32_t)(above ? next : border)->group, axis, wraps);
    }
}

size_t clusters_merge(Cluster *groups, size_t count, Border *borders, size_t border_count, const Frame *frame) {
  g_autofree Member *members = g_new0(Member, count);
  for (size_t g = 0; g < count; g++) members[g].parent = (uint32_t)g;
  qsort(borders, border_count, sizeof *borders, by_cell);
  join_neighbours(members, borders, border_count, frame);
  for (uint32_t g = 0; g < count; g++) {
    int periods[3];
    const uint32_t root = root_and_periods(members, g, periods);
    if (root == g) continue;
    /* Along an axis on which a cluster has no end there is no one way to unwrap it, so it stays as it lies. */
    for (int a = 0; a < 3; a++)
      shift(&groups[g], a, members[root].endless >> a & 1 ? 0 : (int64_t)periods[a] * frame->cells[a]);
    absorb(&groups[root], &groups[g]);
  }
  size_t kept = 0;
  for (size_t g = 0; g < count; g++) {
    if (!groups[g].cells) continue;
    /* Of its periodic images, the one whose centroid is in the domain. */
    for (int a = 0; a < 3; a++) {
      const int64_t period = 2 * groups[g].volume * frame->cells[a],
                    from_face = 2 * groups[g].coordinate_sum[a] + groups[g].volume;
      shift(&groups[g], a, -(from_face / period - (from_face % period < 0)) * frame->cells[a]);
    }
    groups[kept++] = groups[g];
  }
  qsort(groups, kept, sizeof *groups, by_size);
  return kept;
}
