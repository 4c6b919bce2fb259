/* Moves the state on the device to and from a checkpoint. Each function saves or loads, as the archive does, and is
 * collective. */
#pragma once
#include "io/archive.h"
#include "solver/solver.h"

/* The records of a checkpoint's section that one rank holds. They form runs of equal length, in the order of their
 * items. An item is an index into the rank's columns. */
typedef struct {
  uint64_t records; /* in the whole section */
  size_t runs, run_length;
  /* Returns a run's first record, and sets its first item. */
  uint64_t (*locate)(const void *context, size_t run, size_t *item);
  const void *context;
  const uint8_t *mask;  /* by item, or NULL: solid cells are saved as zero */
  const float *rescale; /* for each 16-bit code of a record, or NULL: what loading multiplies its value by */
} RecordLayout;

/* Saves or loads a section whose records are each one item's bytes from all the columns. Loading zeroes the items
 * between the runs. */
void serialise_columns(Archive *archive, const char *name, Device *device, Columns columns, const RecordLayout *share);

/* Saves or loads columns that have an item for each cell of the block. */
void serialise_cells(Archive *archive, const char *name, const Lattice *lattice, Columns columns);
/* Saves or loads the step and the controllers. For each grid it adds every registered field that is not transient, and
 * the state of the boundaries and the models. */
void serialise_solver(Archive *archive, Solver *solver);
