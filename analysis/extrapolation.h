/* What a result on three grids says of its value at no spacing (Celik and others 2008). */
#pragma once

typedef enum { TREND_MONOTONE, TREND_FLAT, TREND_OSCILLATING, TREND_DIVERGING } Trend;
extern const char *const trend_names[];

typedef struct {
  Trend trend;
  double value;       /* that of the finest grid, unless the trend is monotone */
  double order;       /* NaN, unless it is */
  double uncertainty; /* of the finest grid's value and so of this one, with its statistical error */
} Extrapolation;

/* Each from the coarsest grid to the finest. `errors` are the intervals of the values; NaN counts as 0. */
Extrapolation extrapolate(const double spacings[3], const double values[3], const double errors[3]);
