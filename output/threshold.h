/* The cells of a block at which a quantity passes a threshold, listed on the device a window of rows at a time. */
#pragma once
#include "output/output.h"

typedef struct {
  Quantity quantity;
  size_t rows, capacity; /* of a window's list, in cells */
  CountSnapshot row_counts;
  /* In scratch, once marked: */
  uint8_t *flags;
  uint32_t *device_row_counts, *list, *found;
  void *utility_scratch;
  uintptr_t spare; /* the rest of it, for the caller */
  /* The present window: */
  size_t next_row, first, count;
} Threshold;

/* Reads `above`, and makes the whole block the output's cells. Then `spare` is the scratch that it needs itself. */
bool threshold_create(Threshold *selection, Output *output, Error *error);

/* Queues the test of every cell, and a snapshot of the number in each row. */
void threshold_mark(Threshold *selection, const Output *output);
/* Lists the next window's places in `list`. False when there are no more. */
bool threshold_next(Threshold *selection, const Output *output);

static inline CellSet threshold_cells(const Threshold *selection, const Output *output) {
  CellSet cells = output->cells;
  cells.list = selection->list;
  return cells;
}
