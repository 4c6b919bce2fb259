#include "output/cluster_merge.h"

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

static int by_size(const void *a, const void *b) {
  const Cluster *first = a, *second = b;
  if (first->volume != second->volume) return first->volume > second->volume ? -1 : 1;
  return (first->peak_cell > second->peak_cell) - (first->peak_cell < second->peak_cell);
}

size_t clusters_merge(Cluster *groups, size_t count, Border *borders, size_t border_count, const Frame *frame) {
  g_autofree Member *members = groups_join(count, borders, border_count, frame);
  for (uint32_t g = 0; g < count; g++) {
    int periods[3];
    const uint32_t root = group_root(members, g, periods);
    if (root == g) continue;
    /* A cluster that wraps all the way around an axis cannot be unwrapped along it, so it is not shifted. */
    for (int a = 0; a < 3; a++)
      shift(&groups[g], a, members[root].endless >> a & 1 ? 0 : (int64_t)periods[a] * frame->cells[a]);
    absorb(&groups[root], &groups[g]);
  }
  size_t kept = 0;
  for (size_t g = 0; g < count; g++) {
    if (!groups[g].cells) continue;
    /* Chooses the periodic image whose centroid is in the domain. */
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
