/* The statistics of one result over time. */
#pragma once
#include <stddef.h>

typedef struct {
  double last, mean, min, max;
  double error; /* half the 95% interval of the mean, allowing for autocorrelation and drift; NaN with too few values */
  double frequency; /* of a clear oscillation, in cycles for each unit of `times`; otherwise NaN */
  double drift;     /* how far a straight line through the values rises, if chance does not explain it; otherwise 0 */
} Statistics;

/* Of `count` values, at least one, at times that are evenly spaced but for the last. Both arrays have that stride. */
Statistics statistics_of(const double *times, const double *values, size_t count, size_t stride);

/* How much further a value will go that is levelling off, from three at equal intervals. */
double statistics_remainder(double first, double second, double third);
/* The slowest mode shows last, so that is a little too small. */
#define REMAINDER_SAFETY 1.5
