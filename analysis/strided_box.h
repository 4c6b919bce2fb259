/* A region of the whole domain as a box of cells with a stride, and one rank's share of it. */
#pragma once
#include "comm/decomposition.h"
#include "lattice/cell_runs.h"

typedef struct {
  int start[3], step[3], count[3]; /* in global cells */
  CellSet own;                     /* this rank's share, in the coordinates of its block */
  int own_first[3];                /* where the share begins, in points of the region */
  /* For a file of several grids: the region's points that the file holds, and the number of other grids' points before
   * them. Without refinement `shown` is NULL. */
  const CellRuns *shown;
  uint64_t shown_before;
  const GArray *strips; /* Strip: if it is set, these are all the share's strips, and their `place` counts a list */
} StridedBox;

/* Returns the region with the share that lies in `box`. Its start, step and count must be set. */
StridedBox region_share(StridedBox region, Box box);
/* Returns every `step`-th cell of the grid, with the block's share of them. */
StridedBox region_of_grid(const Block *block, int step);

static inline uint64_t region_points(const StridedBox *r) {
  return (uint64_t)r->count[0] * (uint64_t)r->count[1] * (uint64_t)r->count[2];
}

/* Sets `point` to the region's point at index `place` of the share. Returns its index in the whole region, x
 * fastest. */
uint64_t region_locate(const StridedBox *region, size_t place, int point[3]);

/* Sets `cell` to the global coordinates of a point of the region. */
static inline void region_cell(const StridedBox *region, const int point[3], int cell[3]) {
  for (int a = 0; a < 3; a++) cell[a] = region->start[a] + point[a] * region->step[a];
}

/* Points of a share that are consecutive both along x and in the file. */
typedef struct {
  size_t place, count;
  uint64_t item; /* in the file */
  int point[3];
} Strip;

/* Moves on to the next strip that the file holds, before the index `end` of the share. Returns false after the last. */
bool region_next_strip(const StridedBox *region, size_t end, Strip *strip);

#define FOR_EACH_STRIP(strip, region, first, places)                                                                   \
  for (Strip(strip) = {first}; region_next_strip(region, (first) + (places), &(strip));)
