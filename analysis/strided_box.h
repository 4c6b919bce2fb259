/* A strided box of cells in the whole domain, and one rank's share of it. */
#pragma once
#include "comm/decomposition.h"
#include "grid/cell_runs.h"

typedef struct {
  int start[3], step[3], count[3]; /* in global cells */
  CellSet own;
  int own_first[3]; /* where the share begins, in points of the region */
  /* In a file of several grids: the points that it holds, and the number of other grids' before them. */
  const CellRuns *shown;
  uint64_t shown_before;
} StridedBox;

/* Completes a region whose start, step and count are set, for the rank that has this box. */
StridedBox region_share(StridedBox region, Box box);
/* Every `step`-th cell of the grid, shared. */
StridedBox region_of_grid(const Block *block, int step);

static inline uint64_t region_points(const StridedBox *r) {
  return (uint64_t)r->count[0] * (uint64_t)r->count[1] * (uint64_t)r->count[2];
}

/* The point of the region that a place in the share is, and its index with x fastest. */
uint64_t region_locate(const StridedBox *region, size_t place, int point[3]);

/* The global cell of a point. */
static inline void region_cell(const StridedBox *region, const int point[3], int cell[3]) {
  for (int a = 0; a < 3; a++) cell[a] = region->start[a] + point[a] * region->step[a];
}

/* Points of a share that follow one another in a row, and in the file. */
typedef struct {
  size_t place, count;
  uint64_t item; /* in the file */
  int point[3];
} Strip;

/* Moves on to the next strip that is shown, before the place `end`. False after the last. */
bool region_next_strip(const StridedBox *region, size_t end, Strip *strip);

#define FOR_EACH_STRIP(strip, region, first, places)                                                                   \
  for (Strip(strip) = {first}; region_next_strip(region, (first) + (places), &(strip));)
