/* Surface nets (Gibson 1998): each cube of points that the surface crosses has one vertex, at the mean of the crossings
 * of its edges, and each crossed edge joins the vertices of its four cubes. */
#include "render/isosurface.h"

/* A tile's edges need the cubes around them, and each filter needs one more point. */
enum { MARGIN = 3, SIDE = SAMPLE_TILE + 2 * MARGIN, POINTS = SIDE * SIDE * SIDE, NO_VERTEX = -1, NOT_YET = -2 };
static const int strides[3] = {1, SIDE, SIDE *SIDE};

typedef struct {
  const SampleGrid *grid;
  int corner[3];          /* the grid's point that is this one's first */
  float excess[POINTS];   /* over the surface's value */
  int32_t vertex[POINTS]; /* of the cube that begins at each point */
} Window;

/* Returns whether the surface may pass through the window. */
static bool read_window(Window *w, int channel, float value) {
  bool above = false, below = false;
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

static void clear_edges(Window *w, float cleared) {
  float before[POINTS];
  memcpy(before, w->excess, sizeof before);
  for (int axis = 0; axis < 3; axis++)
    for (int i = strides[axis]; i < POINTS - strides[axis]; i++)
      if (isnan(before[i - strides[axis]] + before[i + strides[axis]]) && !isnan(before[i])) w->excess[i] = cleared;
}

/* The filter (1, 2, 1) / 4 along each axis. It spoils only the outermost points. */
static void smooth(Window *w) {
  for (int axis = 0; axis < 3; axis++) {
    float before[POINTS];
    memcpy(before, w->excess, sizeof before);
    for (int i = strides[axis]; i < POINTS - strides[axis]; i++) {
      const float low = before[i - strides[axis]], high = before[i + strides[axis]], own = before[i];
      w->excess[i] = 0.5F * own + 0.25F * ((isnan(low) ? own : low) + (isnan(high) ? own : high));
    }
  }
}

static int32_t place_vertex(const Window *w, int cube, Facets *facets) {
  float at[8];
  for (int k = 0; k < 8; k++) {
    at[k] = w->excess[cube + (k & 1) + (k >> 1 & 1) * strides[1] + (k >> 2) * strides[2]];
    if (!isfinite(at[k])) return NO_VERTEX;
  }
  Vec sum = vec(0, 0, 0), fall = sum;
  int crossings = 0;
  for (int k = 0; k < 8; k++)
    for (int axis = 0; axis < 3; axis++) {
      if (k >> axis & 1) continue;
      const float near = at[k], far = at[k | 1 << axis];
      fall.at[axis] += near - far;
      if ((near > 0) == (far > 0)) continue;
      sum = vec_add(sum, vec(k & 1, k >> 1 & 1, k >> 2));
      sum.at[axis] += near / (near - far);
      crossings++;
    }
  const int point[3] = {w->corner[0] + cube % SIDE, w->corner[1] + cube / SIDE % SIDE,
                        w->corner[2] + cube / strides[2]};
  const Vec place = vec_along(vec_of_ints(point), sum, 1.0 / crossings);
  return (int32_t)facets_add_vertex(facets, vec_along(w->grid->origin, place, w->grid->spacing), fall);
}

static void add_edge(Window *w, int point, int axis, Facets *facets) {
  const int u = strides[(axis + 1) % 3], v = strides[(axis + 2) % 3];
  const int cubes[4] = {point - u - v, point - v, point, point - u};
  uint32_t quad[4];
  for (int k = 0; k < 4; k++) {
    if (w->vertex[cubes[k]] == NOT_YET) w->vertex[cubes[k]] = place_vertex(w, cubes[k], facets);
    if (w->vertex[cubes[k]] == NO_VERTEX) return;
    quad[k] = (uint32_t)w->vertex[cubes[k]];
  }
  facets_add_quad(facets, quad);
}

static void add_tile(Window *w, Facets *facets) {
  for (int i = 0; i < POINTS; i++) w->vertex[i] = NOT_YET;
  for (int i = 0; i < TILE_POINTS; i++) {
    const int point = MARGIN + i % SAMPLE_TILE + (MARGIN + i / SAMPLE_TILE % SAMPLE_TILE) * strides[1] +
                      (MARGIN + i / SAMPLE_TILE / SAMPLE_TILE) * strides[2];
    for (int axis = 0; axis < 3; axis++)
      if ((w->excess[point] > 0) != (w->excess[point + strides[axis]] > 0)) add_edge(w, point, axis, facets);
  }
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

Facets isosurface_find(Sampler sampler, double value, bool smooths, bool leaves_walls) {
  size_t rows = 0, before = 0;
  for (int i = 0; i < sampler.field->count; i++)
    rows += (size_t)sampler.field->grids[i].tiles[1] * (size_t)sampler.field->grids[i].tiles[2];
  g_autofree Facets *parts = g_new0(Facets, rows + 1);
  for (const SampleGrid *grid = sampler.field->grids; grid < sampler.field->grids + sampler.field->count; grid++) {
    const int count = grid->tiles[1] * grid->tiles[2];
    g_autofree bool *is_above = tiles_above(grid, sampler.first, (float)value);
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < count; row++) {
      const int y = row % grid->tiles[1], z = row / grid->tiles[1];
      Facets *part = &parts[before + (size_t)row];
      Window w = {grid, {0, y * SAMPLE_TILE - MARGIN, z * SAMPLE_TILE - MARGIN}};
      for (int x = 0; x < grid->tiles[0]; x++) {
        w.corner[0] = x * SAMPLE_TILE - MARGIN;
        if (!grid->slots[sample_grid_tile(grid, x, y, z)] || !is_near_flag(grid, is_above, x, y, z) ||
            !read_window(&w, sampler.first, (float)value))
          continue;
        if (leaves_walls) clear_edges(&w, (float)-value);
        if (smooths) smooth(&w);
        if (!part->vertices) *part = facets_create();
        add_tile(&w, part);
      }
    }
    before += (size_t)count;
  }
  return facets_join(parts, rows);
}
