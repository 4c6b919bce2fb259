/* Surface nets (Gibson 1998): each cube of points that the surface crosses has one vertex, at the mean of the crossings
 * of its edges, and each crossed edge joins the vertices of its four cubes. */
#include "render/isosurface.h"

#include "render/tile_window.h"

typedef struct {
  double value;
  bool smooths, leaves_walls;
} Filters;

static void clear_edges(Window *w, float cleared) {
  float before[POINTS];
  memcpy(before, w->excess, sizeof before);
  for (int axis = 0; axis < 3; axis++)
    for (int i = strides[axis]; i < POINTS - strides[axis]; i++)
      if (isnan(before[i - strides[axis]] + before[i + strides[axis]]) && !isnan(before[i])) w->excess[i] = cleared;
}

static int32_t place_vertex(const Window *w, int cube, Facets *facets) {
  float at[8];
  for (int k = 0; k < 8; k++) {
    at[k] = w->excess[cube_corner(cube, k)];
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
  return (int32_t)facets_add_vertex(facets, window_position(w, cube, vec_scale(sum, 1.0 / crossings)), fall);
}

/* `vertex` has an entry for each cube. */
static void add_edge(const Window *w, int32_t *vertex, int point, int axis, Facets *facets) {
  uint32_t quad[4];
  for (int k = 0; k < 4; k++) {
    const int cube = cube_round_edge(point, axis, k);
    if (vertex[cube] == NOT_YET) vertex[cube] = place_vertex(w, cube, facets);
    if (vertex[cube] == NO_VERTEX) return;
    quad[k] = (uint32_t)vertex[cube];
  }
  facets_add_quad(facets, quad);
}

static void add_tile(Window *w, const void *context, Facets *facets) {
  const Filters *filters = context;
  if (filters->leaves_walls) clear_edges(w, (float)-filters->value);
  if (filters->smooths) window_smooth(w->excess);
  int32_t vertex[POINTS];
  for (int i = 0; i < POINTS; i++) vertex[i] = NOT_YET;
  for (int i = 0; i < TILE_POINTS; i++) {
    const int point = window_tile_point(i);
    for (int axis = 0; axis < 3; axis++)
      if ((w->excess[point] > 0) != (w->excess[point + strides[axis]] > 0)) add_edge(w, vertex, point, axis, facets);
  }
}

Facets isosurface_find(Sampler sampler, double value, bool smooths, bool leaves_walls) {
  return windows_triangulate(sampler, (WindowWork){value, false, add_tile, &(Filters){value, smooths, leaves_walls}});
}
