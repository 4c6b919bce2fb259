/* Measures how far a run with a periodic waveform is from repeating itself. */
#pragma once
#include "analysis/results.h"

/* The difference in one result between the last cycle and the one before, in the result's unit. Both members are NaN in
 * a run of less than two cycles. */
typedef struct {
  double greatest; /* the largest difference at equal phase */
  double mean;     /* the difference between the cycles' means */
} CycleChange;

CycleChange cycle_change(const Results *results, size_t index);

/* Returns the index of the result that changes most, relative to its results_scale, and sets `share` to that ratio.
 * Returns the number of results if no cycles can be compared. */
size_t cycle_worst(const Results *results, double *share);
