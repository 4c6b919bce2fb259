/* Joins the groups that pieces, ranks and grids found on their own into the clusters of the whole domain. */
#pragma once
#include "grid/components.h"
#include "lattice/labelling.h"

/* Coordinates and volumes are in cells of the finest level, whose `frame` the calls take. A cluster that crosses a
 * periodic face is unwrapped, so they may lie beyond it. */
typedef struct {
  int64_t cells, volume, coordinate_sum[3], low[3], high[3];
  uint64_t integral_low, integral_high;
  uint64_t peak_cell; /* its lowest corner; the first by global index, if several are as high */
  int peak_size;
  uint32_t peak_key;
} Cluster;

/* The values are multiplied by `factor`, a whole power of two. */
Cluster cluster_from_sums(const GroupSums *sums, const Frame *frame, const Block *block, int size, double factor,
                          bool absolute);

/* Merges `count` groups in place, and returns how many clusters there are, the largest first. Sorts the borders. */
size_t clusters_merge(Cluster *groups, size_t count, Border *borders, size_t border_count, const Frame *frame);
