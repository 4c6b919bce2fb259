/* Finds the Weibull distribution of a wind's speed from what a weather station gives. */
#pragma once

/* The share of the time above the speed V is exp(-(V / scale)^shape). */
typedef struct {
  double scale, shape;
} Weibull;

#define RAYLEIGH_SHAPE 2.0
/* The shapes that real winds have. */
#define LEAST_USUAL_SHAPE 1.0
#define MOST_USUAL_SHAPE 4.0

Weibull weibull_of_mean(double mean, double shape);
/* Fits `count` classes of rising speed. Class i has the weight shares[i], and lies between edges[i] and edges[i + 1].
 * The last edge may be infinite. */
Weibull weibull_of_classes(const double *edges, const double *shares, int count);
