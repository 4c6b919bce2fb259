/* The statistics of one result over time. */
#pragma once
#include <stddef.h>

typedef struct {
  double last, mean, min, max;
  double error; /* half the 95% interval of the mean, allowing for autocorrelation and drift; NaN with too few values */
  double frequency; /* of a clear oscillation, in cycles for each unit of `times`; otherwise NaN */
  double drift;     /* how far a straight line through the values rises, if chance does not explain it; otherwise 0 */
} Statistics;

/* Returns the statistics of `count` values, of which there must be at least one. `stride` applies to both arrays. */
Statistics statistics_of(const double *times, const double *values, size_t count, size_t stride);

/* Estimates how much further a value that is levelling off will go, from three values at equal intervals. */
double statistics_remainder(double first, double second, double third);
/* That estimate is a little too small, because the slowest mode shows last. Callers multiply it by this factor. */
#define REMAINDER_SAFETY 1.5
