/* Moves the state on the device to and from a checkpoint. Each function saves or loads, as the archive does, and is
 * collective. */
#pragma once
#include "io/archive.h"
#include "solver/solver.h"

/* Records that follow one another both in a checkpoint's section and as items: indices into a rank's columns. */
typedef struct {
  uint64_t record;
  size_t item, count;
} RecordRun;

/* The records of a section that one rank holds. */
typedef struct {
  uint64_t records;     /* in the whole section */
  GArray *runs;         /* RecordRun */
  const uint8_t *mask;  /* by item, or NULL: solid cells are saved as zero */
  const float *rescale; /* for each 16-bit code of a record, or NULL: what loading multiplies its value by */
} RecordLayout;

/* Saves or loads a section whose records are each one item's bytes from all the columns. If the runs are in the order
 * of their items, loading zeroes the items between them. */
void serialise_columns(Archive *archive, const char *name, Device *device, Columns columns, const RecordLayout *share);

/* Saves or loads columns that have an item for each cell of the block. */
void serialise_cells(Archive *archive, const char *name, const Lattice *lattice, Columns columns);
/* Saves or loads the step and the controllers. For each grid it adds every registered field that is not transient, and
 * the state of the boundaries and the models. */
void serialise_solver(Archive *archive, Solver *solver);
