#include "geometry/ground.h"

enum { PLUMB_LINES = 1597, PLUMB_STRIDE = 987 }; /* Fibonacci numbers, which spread the lines evenly */
/* The fraction of the lines that must meet the ground. It leaves room for small holes. */
#define LEAST_COVER 0.98
#define LEAST_TILE 0.8  /* of the domain's length and of its width */
#define EDGE_WIDTH 1e-4 /* of a tile's length: corners this near to its edge lie on it */

/* The vertical axis, and the sign of the downward direction along it. */
typedef struct {
  int axis, down;
} Vertical;

typedef struct {
  Ray ray;
  int crossings;
  double deepest;
  uint32_t shell; /* the shell of the deepest crossing */
} PlumbLine;

static void note_crossing(const Triangle *triangle, void *context) {
  PlumbLine *plumb = context;
  double depth;
  if (triangle->kind != TRIANGLE_OPEN || !triangle_crossing(triangle, plumb->ray.start, plumb->ray.step, 0, &depth))
    return;
  plumb->crossings++;
  if (depth > plumb->deepest) {
    plumb->deepest = depth;
    plumb->shell = triangle->shell;
  }
}

/* Returns the bounds of the cell centres of level 0. All levels use these, so that they agree. */
static Bounds cell_centres(const Case *c, const Units *units) {
  const Vec half = vec_scale(vec(1, 1, c->dimensions == 3), c->domain.spacing / 2);
  Bounds bounds = {units_to_lattice(units, vec_add(c->domain.origin, half)),
                   units_to_lattice(units, vec_sub(vec_add(c->domain.origin, c->domain.size), half))};
  if (c->dimensions == 2) bounds.low.at[2] = bounds.high.at[2] = 0;
  return bounds;
}

static PlumbLine plumb_line(Bounds area, Vertical vertical, int index) {
  PlumbLine plumb = {{area.low, vec(0, 0, 0), -INFINITY, INFINITY}, 0, -INFINITY};
  plumb.ray.step.at[vertical.axis] = vertical.down;
  for (int k = 0; k < 2; k++) {
    const int a = (vertical.axis + 1 + k) % 3;
    const double share = ((k ? index * PLUMB_STRIDE % PLUMB_LINES : index) + 0.5) / PLUMB_LINES;
    plumb.ray.start.at[a] += share * (area.high.at[a] - area.low.at[a]);
  }
  return plumb;
}

/* Returns whether the surface spans the domain: nearly every vertical line must meet it, and most an odd number of
 * times. Flags in `is_ground` the shells that lie lowest. */
static bool spans(const Mesh *mesh, Bounds centres, Vertical vertical, bool *is_ground) {
  int met = 0, odd = 0;
  for (int i = 0; i < PLUMB_LINES; i++) {
    PlumbLine plumb = plumb_line(centres, vertical, i);
    mesh_visit_ray(mesh, &plumb.ray, note_crossing, &plumb);
    if (plumb.crossings) is_ground[plumb.shell] = true;
    met += plumb.crossings > 0;
    odd += plumb.crossings % 2;
  }
  return met >= LEAST_COVER * PLUMB_LINES && 2 * odd > PLUMB_LINES;
}

/* A surface with an inlet or an outlet right beneath it is not ground, but a wall across a duct. */
static bool buries_opening(const Case *c, Vertical vertical) {
  const unsigned both = 3U << 2 * vertical.axis, below = 1U << (2 * vertical.axis + (vertical.down > 0));
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (boundary_is_open(b) && b->faces & below && !(b->faces & ~both)) return true;
  }
  return false;
}

static bool is_over(Bounds centres, int axis, Vec point) {
  for (int a = 0; a < 3; a++)
    if (a != axis && (point.at[a] <= centres.low.at[a] || point.at[a] >= centres.high.at[a])) return false;
  return true;
}

static void add_triangle(Stl *stl, Vec a, Vec b, Vec c, uint32_t solid) {
  g_array_append_vals(stl->corners, ((Vec[]){a, b, c}), 3);
  g_array_append_val(stl->solid_of, solid);
}

/* From each edge of the outer rim a wall goes down to the base, and a triangle from there to the base's middle. */
static void add_sides(Stl *stl, const Mesh *mesh, Bounds centres, Vertical vertical, const bool *is_ground) {
  const int axis = vertical.axis;
  const Bounds all = bounds_grown(bounds_around(centres, mesh->tree[1]), 2 + 0.1 * vec_length(centres.high));
  Vec middle = vec_scale(vec_add(mesh->tree[1].low, mesh->tree[1].high), 0.5);
  middle.at[axis] = (vertical.down < 0 ? all.low : all.high).at[axis];
  for (const Triangle *t = mesh->triangles; t < mesh->triangles + mesh->count; t++)
    for (guint edge = 0; edge < 3 && is_ground[t->shell]; edge++) {
      if (!(t->rim >> edge & 1)) continue;
      const Vec from = g_array_index(stl->corners, Vec, 3 * t->index + edge),
                to = g_array_index(stl->corners, Vec, 3 * t->index + (edge + 1) % 3);
      if (is_over(centres, axis, vec_scale(vec_add(from, to), 0.5))) continue;
      Vec under_from = from, under_to = to;
      under_from.at[axis] = under_to.at[axis] = middle.at[axis];
      add_triangle(stl, to, from, under_from, t->solid);
      add_triangle(stl, to, under_from, under_to, t->solid);
      add_triangle(stl, under_to, under_from, middle, t->solid);
    }
}

static void note_any_crossing(const Triangle *triangle, void *context) {
  PlumbLine *plumb = context;
  double depth;
  plumb->crossings += triangle_crossing(triangle, plumb->ray.start, plumb->ray.step, 0, &depth);
}

/* Whether a surface, open or closed, lies over nearly all of a rectangle in x and y. */
static bool covers(const Mesh *mesh, Bounds area) {
  int met = 0;
  for (int i = 0; i < PLUMB_LINES; i++) {
    PlumbLine plumb = plumb_line(area, (Vertical){2, -1}, i);
    mesh_visit_ray(mesh, &plumb.ray, note_any_crossing, &plumb);
    met += plumb.crossings > 0;
  }
  return met >= LEAST_COVER * PLUMB_LINES;
}

bool ground_stretch(Stl *stl, const Mesh *mesh, const Case *c, const Units *units) {
  if (!c->atmosphere) return false;
  const Bounds domain = {units_to_lattice(units, c->domain.origin),
                         units_to_lattice(units, vec_add(c->domain.origin, c->domain.size))};
  Bounds tile = mesh->tree[1];
  Vec edge = vec(0, 0, 0);
  bool is_short = false;
  for (int a = 0; a < 2; a++) {
    const double length = domain.high.at[a] - domain.low.at[a];
    tile.low.at[a] = MAX(tile.low.at[a], domain.low.at[a]);
    tile.high.at[a] = MIN(tile.high.at[a], domain.high.at[a]);
    const double share = (tile.high.at[a] - tile.low.at[a]) / length;
    if (share < LEAST_TILE) return false;
    is_short |= share < 1 - EDGE_WIDTH;
    edge.at[a] = EDGE_WIDTH * length;
  }
  if (!is_short || !covers(mesh, tile)) return false;
  for (guint i = 0; i < stl->corners->len; i++)
    for (int a = 0; a < 2; a++) {
      double *at = &g_array_index(stl->corners, Vec, i).at[a];
      if (*at < tile.low.at[a] + edge.at[a]) *at = MIN(*at, domain.low.at[a] - edge.at[a]);
      if (*at > tile.high.at[a] - edge.at[a]) *at = MAX(*at, domain.high.at[a] + edge.at[a]);
    }
  return true;
}

/* Up is against gravity. Without gravity, the vertical is the last axis along which the surface is a height field. */
bool ground_close(Stl *stl, const Mesh *mesh, const Case *c, const Units *units) {
  const Bounds centres = cell_centres(c, units);
  for (int axis = c->dimensions - 1; axis >= 0 && mesh->faults.open_shells; axis--) {
    const double gravity = c->gravity.at[axis];
    const Vertical vertical = {axis, gravity > 0 ? 1 : -1};
    if (fabs(gravity) < 0.5 * vec_length(c->gravity) || c->domain.periodic >> axis & 1) continue;
    g_autofree bool *is_ground = g_new0(bool, mesh->count);
    if (buries_opening(c, vertical) || !spans(mesh, centres, vertical, is_ground)) continue;
    add_sides(stl, mesh, centres, vertical, is_ground);
    return true;
  }
  return false;
}
