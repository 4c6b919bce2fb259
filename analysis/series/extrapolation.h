/* Richardson extrapolation of a result on three grids to zero spacing (Celik and others 2008). */
#pragma once

typedef enum { TREND_MONOTONE, TREND_FLAT, TREND_OSCILLATING, TREND_DIVERGING } Trend;
extern const char *const trend_names[];

typedef struct {
  Trend trend;
  double value;       /* extrapolated if the trend is monotone, and otherwise the finest grid's */
  double order;       /* the observed order of convergence; NaN unless the trend is monotone */
  double uncertainty; /* of the finest grid's value, and so of `value`; it includes the statistical error */
} Extrapolation;

/* Each array runs from the coarsest grid to the finest. `errors` are the values' error bars, in which NaN counts as
 * 0. */
Extrapolation extrapolate(const double spacings[3], const double values[3], const double errors[3]);
