/* Interpolates from cells on any rank to the points of a list that lie in one grid's leaves. A sample is a cell whose
 * value some point needs. All ranks hold the same weights. */
#pragma once
#include "solver/solver.h"

typedef struct {
  uint32_t sample;
  double weight;
} InterpolationWeight;

typedef struct {
  size_t points, samples;
  GArray *weights; /* InterpolationWeight */
  uint32_t *first; /* the index of each point's first weight; a point inside a solid has no weights */
  bool *is_here;   /* for each point, whether it lies in this grid */
  GArray *own;     /* uint32_t: the samples that this rank holds */
  CellSet cells;   /* the cells of `own`, listed on the device */
  double *values;  /* room for MAX_CHANNELS of each sample */
} Interpolation;

/* Whether a point, in m, is in the domain or on its faces. */
bool point_in_domain(const Numerics *numerics, Vec point);

/* Computes the weights. The points are in m, and must lie in the domain. Collective. */
Interpolation interpolation_create(const Lattice *lattice, const Vec *points, size_t count);
void interpolation_free(Interpolation *plan);

static inline bool interpolation_is_solid(const Interpolation *plan, size_t point) {
  return plan->is_here[point] && plan->first[point] == plan->first[point + 1];
}

/* Stores the values of `count` of this rank's samples from `first` on, as the `evaluate` kernel wrote them. */
void interpolation_fill(Interpolation *plan, int channels, size_t first, size_t count, const void *scalars,
                        size_t scalar_bytes);
/* Sets out[point * stride + channel] on every rank, for the points in this grid. All samples must have been filled.
 * Collective. */
void interpolation_evaluate(Interpolation *plan, const World *world, int channels, double *out, size_t stride);

/* Reads an array of floats or of doubles, as `scalar_bytes` says. */
static inline double scalar_at(const void *scalars, size_t scalar_bytes, size_t index) {
  return scalar_bytes == sizeof(double) ? ((const double *)scalars)[index] : ((const float *)scalars)[index];
}
