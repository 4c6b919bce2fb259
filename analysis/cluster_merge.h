/* Joins the groups that pieces and ranks found on their own into the clusters of the whole domain. */
#pragma once
#include <glib.h>

#include "lattice/labelling.h"

/* Coordinates are global, in cells. A cluster that crosses a periodic face is unwrapped, so they may lie beyond it. */
typedef struct {
  int64_t cells, coordinate_sum[3], low[3], high[3];
  uint64_t integral_low, integral_high;
  uint64_t peak_cell; /* the first by global index, if several are as high */
  uint32_t peak_key;
} Cluster;

typedef struct {
  uint64_t cell, group; /* a global index, and one into the groups */
} Border;

Cluster cluster_from_sums(const GroupSums *sums, const Block *block);

/* Merges `count` groups in place, and returns how many clusters there are, the largest first. Sorts the borders. */
size_t clusters_merge(Cluster *groups, size_t count, Border *borders, size_t border_count, const Block *block);
