/* Numbers on the points of nested regular grids, on the host, for drawing. Lengths are in m. A point without fluid
 * holds NaN. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* Only the tiles that hold a point are stored. */
enum { SAMPLE_TILE = 8, TILE_POINTS = SAMPLE_TILE * SAMPLE_TILE * SAMPLE_TILE };

typedef struct {
  Vec origin; /* of point (0, 0, 0) */
  double spacing;
  int count[3], tiles[3], channels;
  uint32_t *slots; /* for each tile, 1 plus its place in `values`, or 0 */
  uint32_t used;
  float *values; /* by tile, then by channel, then with x fastest */
} SampleGrid;

typedef struct {
  SampleGrid *grids; /* from the coarsest */
  int count;
} SampledField;

/* A grid is made in three steps: create it, claim each row of points that will be set, and allocate. */
SampleGrid sample_grid_create(Vec origin, double spacing, const int count[3], int channels);
void sample_grid_claim(SampleGrid *grid, const int point[3], int length);
void sample_grid_allocate(SampleGrid *grid);
void sampled_field_free(SampledField *field);

static inline size_t sample_grid_tile(const SampleGrid *grid, int x, int y, int z) {
  return ((size_t)z * (size_t)grid->tiles[1] + (size_t)y) * (size_t)grid->tiles[0] + (size_t)x;
}

/* Returns where a point's first channel is, or NULL if its tile is not stored. The channels are TILE_POINTS apart, and
 * the points of a tile's row follow each other. */
static inline float *sample_grid_at(const SampleGrid *grid, int x, int y, int z) {
  if ((unsigned)x >= (unsigned)grid->count[0] || (unsigned)y >= (unsigned)grid->count[1] ||
      (unsigned)z >= (unsigned)grid->count[2])
    return NULL;
  const size_t slot = grid->slots[sample_grid_tile(grid, x / SAMPLE_TILE, y / SAMPLE_TILE, z / SAMPLE_TILE)];
  const int place = (z % SAMPLE_TILE * SAMPLE_TILE + y % SAMPLE_TILE) * SAMPLE_TILE + x % SAMPLE_TILE;
  return slot ? grid->values + (slot - 1) * (size_t)grid->channels * TILE_POINTS + place : NULL;
}

/* Some consecutive channels of a field: one number, or up to three components. */
typedef struct {
  const SampledField *field;
  int first, count;
} Sampler;

/* Interpolates among the points with fluid, on the finest grid that has all eight, or else the one that has most.
 * Returns the share of the weights that those points had. If that is 0, `value` is not set. */
double sampler_at(Sampler sampler, Vec point, Vec *value);

/* Returns a number as it is, and a vector's magnitude. */
static inline double sampler_size(Sampler sampler, Vec value) {
  return sampler.count == 1 ? value.at[0] : vec_length(value);
}

/* Sets the sizes that a `share` of the points lie below, and above. Both are 0 if there are no points. */
void sampler_range(Sampler sampler, double share, double range[2]);
