/* Joins the groups that pieces, ranks and grids found on their own into the clusters of the whole domain. */
#pragma once
#include "grid/components.h"
#include "lattice/labelling.h"

/* Coordinates and volumes are in cells of the finest level, which `frame` describes. A cluster that crosses a periodic
 * face is unwrapped, so its coordinates may lie outside the domain. */
typedef struct {
  int64_t cells, volume, coordinate_sum[3], low[3], high[3];
  uint64_t integral_low, integral_high;
  uint64_t peak_cell; /* the lowest corner of the peak's cell; ties go to the least global index */
  int peak_size;      /* the width of the peak's cell */
  uint32_t peak_key;
} Cluster;

/* Converts the sums of a group whose cells are `size` finest cells wide. Its values are multiplied by `factor`, which
 * is a power of two and at least 1. */
Cluster cluster_from_sums(const GroupSums *sums, const Frame *frame, const Block *block, int size, double factor,
                          bool absolute);

/* Merges `count` groups in place, and returns how many clusters there are, the largest first. Sorts the borders. */
size_t clusters_merge(Cluster *groups, size_t count, Border *borders, size_t border_count, const Frame *frame);
