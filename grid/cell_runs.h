/* A set of cells of any shape, as runs along x. Its memory grows with its surface, so every rank can hold it whole. */
#pragma once
#include "lattice/box.h"

typedef struct {
  int low, high;   /* the first cell, and one past the last */
  uint64_t before; /* the zone's cells in earlier runs */
} Run;

/* The whole domain at one level. */
typedef struct {
  int cells[3];
  bool periodic[3];
  int dimensions;
} Frame;

typedef struct {
  Frame frame;
  Box rows, bounds; /* that `first` covers; and the least that holds the cells */
  uint32_t *first;  /* of each row's runs */
  GArray *runs;
  double cells;
} CellRuns;

/* Each gives a new zone, cut off at the domain's faces. */
CellRuns cell_runs_of_box(Frame frame, Box box);
/* The cells of a block that are solid or flagged MASK_LINKED. */
CellRuns cell_runs_of_mask(Frame frame, const Block *block, const uint8_t *mask);
CellRuns cell_runs_union(const CellRuns *cell_runs, const CellRuns *other);
CellRuns cell_runs_without(const CellRuns *cell_runs, const CellRuns *other);
/* By a ball, or else by a cube; and on across periodic faces. */
CellRuns cell_runs_grown(const CellRuns *cell_runs, int cells, bool round);
/* The same part of the domain on the next level, or the least that holds it on the one before. */
CellRuns cell_runs_finer(const CellRuns *cell_runs);
CellRuns cell_runs_coarser(const CellRuns *cell_runs);
/* Of `count` cells along each axis, `step` apart from `start` on, those that are in the zone. */
CellRuns cell_runs_of_samples(const CellRuns *cell_runs, const int start[3], const int step[3], const int count[3]);
/* The corners of the cells, each named by the cell above it. Along the axis `flat` there is just one. */
CellRuns cell_runs_of_corners(const CellRuns *cell_runs, int flat);

void cell_runs_free(CellRuns *cell_runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellRuns, cell_runs_free)

/* Frees a zone, and puts another in its place. */
static inline void cell_runs_replace(CellRuns *cell_runs, CellRuns next) {
  cell_runs_free(cell_runs);
  *cell_runs = next;
}

/* The runs of one row, in order. */
typedef struct {
  const Run *begin, *end;
} Runs;

Runs cell_runs_row(const CellRuns *cell_runs, int y, int z);
bool cell_runs_holds(const CellRuns *cell_runs, const int at[3]);
/* The number of the zone's cells before one that it holds. */
uint64_t cell_runs_index(const CellRuns *cell_runs, const int at[3]);

#define FOR_EACH_RUN(run, cell_runs, y, z)                                                                             \
  for (const Run *(run) = cell_runs_row(cell_runs, y, z).begin, *run##_end = cell_runs_row(cell_runs, y, z).end;       \
       (run) < run##_end; (run)++)

/* Moves on to the zone's next cell within a box, x fastest, from one just before the box's first. False after the last.
 */
bool cell_runs_next(const CellRuns *cell_runs, Box box, int at[3]);

#define FOR_EACH_CELL(at, cell_runs, box)                                                                              \
  for (int(at)[3] = {(box).low[0] - 1, (box).low[1], (box).low[2]}; cell_runs_next(cell_runs, box, at);)
