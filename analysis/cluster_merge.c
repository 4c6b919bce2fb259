#include "analysis/cluster_merge.h"

Cluster cluster_from_sums(const GroupSums *sums, const Block *block) {
  Cluster cluster = {.cells = (int64_t)sums->cells,
                     .integral_low = sums->integral_low,
                     .integral_high = sums->integral_high,
                     .peak_key = (uint32_t)(sums->peak >> 32)};
  for (int a = 0; a < 3; a++) {
    cluster.coordinate_sum[a] = (int64_t)sums->coordinate_sum[a];
    cluster.low[a] = (int64_t)~sums->inverted_low[a];
    cluster.high[a] = (int64_t)sums->high[a];
  }
  const CellSet all = cell_set_of_block(block);
  int at[3];
  cell_set_coordinates(&all, ~(uint32_t)sums->peak, at);
  cluster.peak_cell = block_global_index(block, at[0], at[1], at[2]);
  return cluster;
}

static void shift(Cluster *cluster, int axis, int64_t cells) {
  cluster->coordinate_sum[axis] += cells * cluster->cells;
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
  whole->integral_low += part->integral_low;
  whole->integral_high += part->integral_high;
  if (part->peak_key > whole->peak_key || (part->peak_key == whole->peak_key && part->peak_cell < whole->peak_cell)) {
    whole->peak_key = part->peak_key;
    whole->peak_cell = part->peak_cell;
  }
  part->cells = 0;
}

static int by_cell(const void *a, const void *b) {
  const uint64_t first = ((const Border *)a)->cell, second = ((const Border *)b)->cell;
  return (first > second) - (first < second);
}

static int by_size(const void *a, const void *b) {
  const Cluster *first = a, *second = b;
  if (first->cells != second->cells) return first->cells > second->cells ? -1 : 1;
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

static void join_neighbours(Member *members, const Border *borders, size_t count, const Block *block) {
  uint64_t stride = 1;
  for (int axis = 0; axis < 3; stride *= (uint64_t)block->domain[axis++])
    for (size_t i = 0; i < count; i++) {
      const uint64_t length = (uint64_t)block->domain[axis];
      const bool wraps = borders[i].cell / stride % length == length - 1;
      if (wraps && !block->periodic[axis]) continue;
      const Border wanted = {borders[i].cell + stride - (wraps ? length * stride : 0), 0};
      const Border *next = bsearch(&wanted, borders, count, sizeof *borders, by_cell);
      if (next) join(members, (uint32_t)borders[i].group, (uint32_t)next->group, axis, wraps);
    }
}

size_t clusters_merge(Cluster *groups, size_t count, Border *borders, size_t border_count, const Block *block) {
  g_autofree Member *members = g_new0(Member, count);
  for (size_t g = 0; g < count; g++) members[g].parent = (uint32_t)g;
  qsort(borders, border_count, sizeof *borders, by_cell);
  join_neighbours(members, borders, border_count, block);
  for (uint32_t g = 0; g < count; g++) {
    int periods[3];
    const uint32_t root = root_and_periods(members, g, periods);
    if (root == g) continue;
    /* Along an axis on which a cluster has no end there is no one way to unwrap it, so it stays as it lies. */
    for (int a = 0; a < 3; a++)
      shift(&groups[g], a, members[root].endless >> a & 1 ? 0 : (int64_t)periods[a] * block->domain[a]);
    absorb(&groups[root], &groups[g]);
  }
  size_t kept = 0;
  for (size_t g = 0; g < count; g++) {
    if (!groups[g].cells) continue;
    /* Of its periodic images, the one whose centroid is in the domain. */
    for (int a = 0; a < 3; a++) {
      const int64_t period = 2 * groups[g].cells * block->domain[a],
                    from_face = 2 * groups[g].coordinate_sum[a] + groups[g].cells;
      shift(&groups[g], a, -(from_face / period - (from_face % period < 0)) * block->domain[a]);
    }
    groups[kept++] = groups[g];
  }
  qsort(groups, kept, sizeof *groups, by_size);
  return kept;
}
