#include "render/tile_window.h"

/* Returns whether the surface may pass through the window. */
static bool read_window(Window *w, int channel, float value, bool closes) {
  bool above = false, below = closes;
  for (int row = 0; row < SIDE * SIDE; row++)
    for (int x = 0, run; x < SIDE; x += run) {
      run = x == MARGIN ? SAMPLE_TILE : MARGIN;
      const float *from =
          sample_grid_at(w->grid, w->corner[0] + x, w->corner[1] + row % SIDE, w->corner[2] + row / SIDE);
      float *to = &w->excess[row * SIDE + x];
      for (int k = 0; k < run; k++) {
        to[k] = from ? from[channel * TILE_POINTS + k] - value : NAN;
        above |= to[k] > 0;
        below |= to[k] <= 0;
      }
    }
  return above && below;
}

void window_smooth(float numbers[POINTS]) {
  for (int axis = 0; axis < 3; axis++) {
    float before[POINTS];
    memcpy(before, numbers, sizeof before);
    for (int i = strides[axis]; i < POINTS - strides[axis]; i++) {
      const float low = before[i - strides[axis]], high = before[i + strides[axis]], own = before[i];
      numbers[i] = 0.5F * own + 0.25F * ((isnan(low) ? own : low) + (isnan(high) ? own : high));
    }
  }
}

Vec window_position(const Window *w, int cube, Vec within) {
  const int point[3] = {window_coordinate(w, cube, 0), window_coordinate(w, cube, 1), window_coordinate(w, cube, 2)};
  return vec_along(w->grid->origin, vec_add(vec_of_ints(point), within), w->grid->spacing);
}

/* Returns a flag for each slot: whether its tile has a number above the value. */
static bool *tiles_above(const SampleGrid *grid, int channel, float value) {
  bool *is_above = g_new0(bool, grid->used + 1);
#pragma omp parallel for
  for (uint32_t slot = 1; slot <= grid->used; slot++) {
    const float *numbers = grid->values + ((size_t)(slot - 1) * (size_t)grid->channels + (size_t)channel) * TILE_POINTS;
    int count = 0;
    for (int i = 0; i < TILE_POINTS; i++) count += numbers[i] > value;
    is_above[slot] = count;
  }
  return is_above;
}

static bool is_near_flag(const SampleGrid *grid, const bool *flags, int x, int y, int z) {
  for (int k = MAX(z - 1, 0); k < MIN(z + 2, grid->tiles[2]); k++)
    for (int j = MAX(y - 1, 0); j < MIN(y + 2, grid->tiles[1]); j++)
      for (int i = MAX(x - 1, 0); i < MIN(x + 2, grid->tiles[0]); i++)
        if (flags[grid->slots[sample_grid_tile(grid, i, j, k)]]) return true;
  return false;
}

/* An edge belongs to the tile of its first point, so a closed surface needs a layer of tiles before the grid. */
Facets windows_triangulate(Sampler sampler, WindowWork work) {
  const int extra = work.closes;
  size_t rows = 0, before = 0;
  for (int i = 0; i < sampler.field->count; i++)
    rows += (size_t)(sampler.field->grids[i].tiles[1] + extra) * (size_t)(sampler.field->grids[i].tiles[2] + extra);
  g_autofree Facets *parts = g_new0(Facets, rows + 1);
  for (const SampleGrid *grid = sampler.field->grids; grid < sampler.field->grids + sampler.field->count; grid++) {
    const int across = grid->tiles[1] + extra, count = across * (grid->tiles[2] + extra);
    g_autofree bool *is_above = tiles_above(grid, sampler.first, (float)work.value);
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < count; row++) {
      const int y = row % across - extra, z = row / across - extra;
      Facets *part = &parts[before + (size_t)row];
      Window w = {grid, {0, y * SAMPLE_TILE - MARGIN, z * SAMPLE_TILE - MARGIN}};
      for (int x = -extra; x < grid->tiles[0]; x++) {
        w.corner[0] = x * SAMPLE_TILE - MARGIN;
        if (!(work.closes || grid->slots[sample_grid_tile(grid, x, y, z)]) || !is_near_flag(grid, is_above, x, y, z) ||
            !read_window(&w, sampler.first, (float)work.value, work.closes))
          continue;
        if (!part->vertices) *part = facets_create();
        work.add_tile(&w, work.context, part);
      }
    }
    before += (size_t)count;
  }
  return facets_join(parts, rows);
}
