#include "analysis/series/extrapolation.h"

#include <math.h>

#define FORMAL_ORDER 2.0
#define LEAST_ORDER 0.5 /* at a lower order, extrapolation would magnify every flaw */
#define MOST_ORDER 16.0

const char *const trend_names[] = {"monotone", "flat", "oscillating", "diverging"};

/* Returns (f1 - f0) / (f2 - f1) for values f on the spacings h, if their error is proportional to h^order. The ratio
 * rises with the order. */
static double change_ratio(const double h[3], double order) {
  return (pow(h[0] / h[2], order) - pow(h[1] / h[2], order)) / (pow(h[1] / h[2], order) - 1);
}

/* Solves change_ratio(h, order) = ratio for the order, by bisection. */
static double observed_order(const double h[3], double ratio) {
  double low = 0, high = MOST_ORDER;
  for (int halving = 0; halving < 50; halving++) {
    const double middle = (low + high) / 2;
    if (change_ratio(h, middle) < ratio)
      low = middle;
    else
      high = middle;
  }
  return high;
}

/* The uncertainty is Roache's grid convergence index, 1.25 times the correction. An observed order above the scheme's
 * own is luck, and does not narrow it. Without an order, the uncertainty is three times the range of the values (Eca
 * and Hoekstra 2014). */
Extrapolation extrapolate(const double spacings[3], const double values[3], const double errors[3]) {
  const double coarse = values[1] - values[0], fine = values[2] - values[1], noise = fmax(errors[2], 0);
  const double range = fmax(fabs(coarse + fine), fmax(fabs(coarse), fabs(fine)));
  Extrapolation e = {TREND_FLAT, values[2], NAN, 3 * range + noise};
  if (range <= noise + fmax(fmax(errors[0], errors[1]), 1e-9 * fabs(values[2]))) return e;
  e.trend = coarse * fine < 0 ? TREND_OSCILLATING : TREND_DIVERGING;
  if (!(coarse / fine > change_ratio(spacings, 1e-3))) return e;
  e.trend = TREND_MONOTONE;
  e.order = observed_order(spacings, coarse / fine);
  const double ratio = spacings[1] / spacings[2], trusted = fmax(e.order, LEAST_ORDER);
  e.value = values[2] + fine / (pow(ratio, trusted) - 1);
  if (e.order >= LEAST_ORDER) e.uncertainty = noise;
  e.uncertainty += 1.25 * fabs(fine) / (pow(ratio, fmin(trusted, FORMAL_ORDER)) - 1);
  return e;
}
