#include "render/sampled_field.h"

enum { RANGE_POINTS = 100000 };

static size_t tile_count(const SampleGrid *grid) { return sample_grid_tile(grid, 0, 0, grid->tiles[2]); }

SampleGrid sample_grid_create(Vec origin, double spacing, const int count[3], int channels) {
  SampleGrid grid = {origin, spacing, {count[0], count[1], count[2]}, .channels = channels};
  for (int a = 0; a < 3; a++) grid.tiles[a] = (count[a] + SAMPLE_TILE - 1) / SAMPLE_TILE;
  grid.slots = g_new0(uint32_t, tile_count(&grid) + 1);
  return grid;
}

void sample_grid_claim(SampleGrid *grid, const int point[3], int length) {
  for (int x = point[0] / SAMPLE_TILE; x <= (point[0] + length - 1) / SAMPLE_TILE; x++)
    grid->slots[sample_grid_tile(grid, x, point[1] / SAMPLE_TILE, point[2] / SAMPLE_TILE)] = 1;
}

/* The tiles are numbered only now, so that their order does not depend on that of the claims. */
void sample_grid_allocate(SampleGrid *grid) {
  for (size_t tile = 0; tile < tile_count(grid); tile++)
    if (grid->slots[tile]) grid->slots[tile] = ++grid->used;
  const size_t numbers = (size_t)grid->used * (size_t)grid->channels * TILE_POINTS;
  grid->values = g_new(float, numbers);
#pragma omp parallel for
  for (size_t i = 0; i < numbers; i++) grid->values[i] = NAN;
}

void sampled_field_free(SampledField *field) {
  for (int i = 0; i < field->count; i++) {
    g_free(field->grids[i].slots);
    g_free(field->grids[i].values);
  }
  g_free(field->grids);
}

/* The outermost points also stand for what lies up to a spacing beyond them. */
static double interpolate(const SampleGrid *grid, Sampler sampler, Vec point, Vec *value) {
  int low[3];
  double beyond[3], total = 0;
  for (int a = 0; a < 3; a++) {
    const double at = (point.at[a] - grid->origin.at[a]) / grid->spacing;
    if (!(at > -1 && at < grid->count[a])) return 0;
    const double within = CLAMP(at, 0, grid->count[a] - 1);
    low[a] = (int)within;
    beyond[a] = within - low[a];
  }
  *value = vec(0, 0, 0);
  for (int corner = 0; corner < 8; corner++) {
    const float *found =
        sample_grid_at(grid, low[0] + (corner & 1), low[1] + (corner >> 1 & 1), low[2] + (corner >> 2));
    if (!found || isnan(found[(size_t)sampler.first * TILE_POINTS])) continue;
    double weight = 1;
    for (int a = 0; a < 3; a++) weight *= corner >> a & 1 ? beyond[a] : 1 - beyond[a];
    for (int k = 0; k < sampler.count; k++) value->at[k] += weight * found[(size_t)(sampler.first + k) * TILE_POINTS];
    total += weight;
  }
  return total;
}

double sampler_at(Sampler sampler, Vec point, Vec *value) {
  double best = 0;
  for (int i = sampler.field->count; i-- > 0 && best < 0.999;) {
    Vec sum;
    const double weight = interpolate(&sampler.field->grids[i], sampler, point, &sum);
    if (weight <= best) continue;
    best = weight;
    *value = vec_scale(sum, 1 / weight);
  }
  return best;
}

static int by_size(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void sampler_range(Sampler sampler, double share, double range[2]) {
  const SampledField *field = sampler.field;
  size_t points = 0;
  for (int i = 0; i < field->count; i++) points += (size_t)field->grids[i].used * TILE_POINTS;
  const size_t stride = (points / RANGE_POINTS) | 1; /* odd, so that it visits all places in the tiles */
  g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(double));
  for (const SampleGrid *grid = field->grids; grid < field->grids + field->count; grid++)
    for (size_t i = 0; i < (size_t)grid->used * TILE_POINTS; i += stride) {
      const float *first = grid->values +
                           (i / TILE_POINTS * (size_t)grid->channels + (size_t)sampler.first) * TILE_POINTS +
                           i % TILE_POINTS;
      Vec value = vec(0, 0, 0);
      for (int k = 0; k < sampler.count; k++) value.at[k] = first[(size_t)k * TILE_POINTS];
      const double size = sampler_size(sampler, value);
      if (isfinite(size)) g_array_append_val(sizes, size);
    }
  g_array_sort(sizes, by_size);
  const guint skipped = (guint)(share * sizes->len);
  range[0] = sizes->len ? g_array_index(sizes, double, skipped) : 0;
  range[1] = sizes->len ? g_array_index(sizes, double, sizes->len - 1 - skipped) : 0;
}
