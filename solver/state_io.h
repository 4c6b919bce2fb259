/* What a checkpoint keeps of the device. Each call saves or loads, as the archive does, and is collective. */
#pragma once
#include "io/archive.h"
#include "solver/solver.h"

/* Which of a section's records a rank's columns hold: runs of equal length, in the order of their items. */
typedef struct {
  uint64_t records;
  size_t runs, run_length;
  uint64_t (*locate)(const void *context, size_t run, size_t *item); /* gives the run's first record and item */
  const void *context;
  const uint8_t *mask;  /* by item, or NULL: solid cells are saved as zero */
  const float *rescale; /* for each 16-bit code of a record, or NULL: what loading multiplies its value by */
} Share;

/* A record is an item's bytes in all the columns. Loading zeroes the items between the runs. */
void serialise_columns(Archive *archive, const char *name, Device *device, Columns columns, const Share *share);

/* Columns over the cells of a grid. */
void serialise_cells(Archive *archive, const char *name, const Lattice *lattice, Columns columns);
/* The step, and of each grid every registered field that is not transient, and the state of its boundaries and models.
 */
void serialise_solver(Archive *archive, Solver *solver);
