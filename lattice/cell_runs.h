/* A set of cells of any shape, as runs along x. Its memory grows with its surface, so every rank can hold it whole. */
#pragma once
#include "lattice/box.h"

typedef struct {
  int low, high;   /* the first cell, and one past the last */
  uint64_t before; /* the number of the set's cells in earlier runs */
} Run;

/* The whole domain at one level. */
typedef struct {
  int cells[3];
  bool periodic[3];
  int dimensions;
} Frame;

typedef struct {
  Frame frame;
  Box rows, bounds; /* the rows that `first` covers; the smallest box that holds the cells */
  uint32_t *first;  /* the index of each row's first run, and one more for the end */
  GArray *runs;     /* Run, sorted by z, y and x */
  double cells;     /* the number of cells in the set */
} CellRuns;

/* Each function that returns a CellRuns makes a new set, cut off at the domain's faces. The caller frees it. */
CellRuns cell_runs_of_box(Frame frame, Box box);
/* Returns the cells of a block that are solid or flagged MASK_LINKED. */
CellRuns cell_runs_of_mask(Frame frame, const Block *block, const uint8_t *mask);
typedef bool (*CellTest)(const int at[3], const void *context);
CellRuns cell_runs_where(const CellRuns *set, CellTest test, const void *context);
CellRuns cell_runs_union(const CellRuns *set, const CellRuns *other);
CellRuns cell_runs_without(const CellRuns *set, const CellRuns *other);
/* Grows the set by `cells` cells: by a ball if `round`, or else by a cube. It grows across periodic faces too. */
CellRuns cell_runs_grown(const CellRuns *set, int cells, bool round);
/* Returns the same part of the domain on the next finer level. */
CellRuns cell_runs_finer(const CellRuns *set);
/* Returns the smallest set on the next coarser level that covers this one. */
CellRuns cell_runs_coarser(const CellRuns *set);
/* Takes `count` cells along each axis, `step` apart from `start` on, and returns those that are in the set. The new
 * set's coordinates count these steps. */
CellRuns cell_runs_strided(const CellRuns *set, const int start[3], const int step[3], const int count[3]);
/* Returns the corners of the cells. Each corner has the coordinates of the cell whose lowest corner it is. Along the
 * axis `flat` the frame gains no extra layer, so a slice has one layer of corners. */
CellRuns cell_runs_of_corners(const CellRuns *set, int flat);

void cell_runs_free(CellRuns *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellRuns, cell_runs_free)

/* Frees a set, and puts another in its place. */
static inline void cell_runs_replace(CellRuns *set, CellRuns next) {
  cell_runs_free(set);
  *set = next;
}

/* The runs of one row, in order. */
typedef struct {
  const Run *begin, *end;
} Runs;

Runs cell_runs_row(const CellRuns *set, int y, int z);
bool cell_runs_holds(const CellRuns *set, const int at[3]);
/* Returns how many of the set's cells come before the cell `at`, which must be in the set. */
uint64_t cell_runs_index(const CellRuns *set, const int at[3]);

#define FOR_EACH_RUN(run, set, y, z)                                                                                   \
  for (const Run *(run) = cell_runs_row(set, y, z).begin, *run##_end = cell_runs_row(set, y, z).end;                   \
       (run) < run##_end; (run)++)

/* Advances `at` to the set's next cell within a box, x fastest. Start with `at` just before the box's first cell.
 * Returns false after the last. */
bool cell_runs_next(const CellRuns *set, Box box, int at[3]);

#define FOR_EACH_CELL(at, set, box)                                                                                    \
  for (int(at)[3] = {(box).low[0] - 1, (box).low[1], (box).low[2]}; cell_runs_next(set, box, at);)
