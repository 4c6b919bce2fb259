/* The cells of a block at which a quantity passes a threshold, listed on the device a window of rows at a time. */
#pragma once
#include "output/output.h"

typedef struct {
  Quantity quantity;
  size_t rows, capacity; /* the rows of the block, and the most cells that a window can list */
  CountSnapshot row_counts;
  /* These point into scratch memory, after threshold_mark. */
  uint8_t *flags;
  uint32_t *device_row_counts, *list, *found;
  void *utility_scratch;
  uintptr_t spare; /* where the scratch that the caller may use begins */
  /* The present window: the row after it, the number of listed cells before it, and the number in it. */
  size_t next_row, first, count;
} Threshold;

/* Reads the key `above`, and makes the whole block the output's cells. Afterwards `spare` is the number of bytes of
 * scratch that the threshold itself needs. */
bool threshold_create(Threshold *threshold, Output *output, Error *error);

/* Queues the test of every cell, and a snapshot of the number in each row. */
void threshold_mark(Threshold *threshold, const Output *output);
/* Lists the cells of the next window in `list`. Returns false when there are no more. */
bool threshold_next(Threshold *threshold, const Output *output);

static inline CellSet threshold_cells(const Threshold *threshold, const Output *output) {
  CellSet cells = output->cells;
  cells.list = threshold->list;
  return cells;
}
