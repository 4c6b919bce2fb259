/* Interpolates to those of some points that lie in a grid's leaves, from cells on any rank. All ranks hold the same
 * plan. */
#pragma once
#include "solver/solver.h"

typedef struct {
  uint32_t sample;
  double weight;
} InterpolationWeight;

typedef struct {
  size_t points, samples;
  GArray *weights; /* SampleWeight */
  uint32_t *first; /* of each point's weights; a point inside a solid has none */
  bool *is_here;   /* for each point, whether it lies in this grid */
  GArray *own;     /* uint32_t: the samples that this rank holds */
  CellSet cells;   /* those same ones, on the device */
  double *values;  /* room for MAX_CHANNELS of each sample */
} Interpolation;

/* Whether a point, in m, is in the domain or on its faces. */
bool point_in_domain(const Numerics *numerics, Vec point);

/* For points in the domain. Collective. */
Interpolation interpolation_create(const Lattice *lattice, const Vec *points, size_t count);
void interpolation_free(Interpolation *plan);

static inline bool interpolation_is_solid(const Interpolation *plan, size_t point) {
  return plan->is_here[point] && plan->first[point] == plan->first[point + 1];
}

/* Takes in some of this rank's samples, as `evaluate` wrote them. */
void interpolation_fill(Interpolation *plan, int channels, size_t first, size_t count, const void *scalars,
                        size_t scalar_bytes);
/* Once all are in: out[point * stride + channel], on every rank, for the points that are here. Collective. */
void interpolation_interpolate(Interpolation *plan, const World *world, int channels, double *out, size_t stride);

static inline double scalar_at(const void *scalars, size_t scalar_bytes, size_t index) {
  return scalar_bytes == sizeof(double) ? ((const double *)scalars)[index] : ((const float *)scalars)[index];
}
