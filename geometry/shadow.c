#include "geometry/shadow.h"

#include "base/lines.h"

enum { EVERY_AXIS = 7 };

static Bounds domain_bounds(const int cells[3]) {
  return (Bounds){vec(-0.5, -0.5, -0.5), vec(cells[0] - 0.5, cells[1] - 0.5, cells[2] - 0.5)};
}

/* Around the bodies, but no farther than the domain where one is endless, or along the axes that have a bit set. */
static Bounds shadow_bounds(const Scene *scene, const int cells[3], unsigned clipped_axes) {
  const Bounds domain = domain_bounds(cells);
  Bounds all = bounds_empty();
  for (int i = 0; i < scene->count; i++) {
    Bounds one = scene->obstacles[i].bounds;
    for (int a = 0; a < 3; a++) {
      const bool clipped = clipped_axes >> a & 1;
      if (one.low.at[a] < (clipped ? domain.low.at[a] : -1e6)) one.low.at[a] = domain.low.at[a];
      if (one.high.at[a] > (clipped ? domain.high.at[a] : 1e6)) one.high.at[a] = domain.high.at[a];
    }
    if (!scene->obstacles[i].holds_fluid) all = bounds_around(all, one);
  }
  return all;
}

static bool is_blocked(const Scene *scene, const Bounds *bounds, Vec start, Vec along) {
  double stretch[2] = {-INFINITY, INFINITY};
  for (int a = 0; a < 3; a++)
    clip_to_slab(start.at[a], along.at[a], bounds->low.at[a] - 1e-6, bounds->high.at[a] + 1e-6, stretch);
  Hits hits = no_hits();
  for (int i = 0; i < scene->count && stretch[0] < stretch[1] && hits.first > hits.last; i++)
    if (!scene->obstacles[i].holds_fluid)
      obstacle_trace(&scene->obstacles[i], &(Ray){start, along, stretch[0], stretch[1]}, &hits);
  return hits.first <= hits.last;
}

/* Casts a grid of rays, each moved at random within its square so that straight edges are not favoured. */
static double shadow_cells(const Scene *scene, Bounds bounds, Vec along, int dimensions, int side) {
  if (bounds.low.at[0] > bounds.high.at[0]) return 0;
  const Vec up = dimensions == 2 || fabs(along.at[2]) < 0.9 ? vec(0, 0, 1) : vec(0, 1, 0);
  const Vec u = vec_unit(vec_cross(up, along)), v = vec_cross(along, u), extent = vec_sub(bounds.high, bounds.low);
  Vec middle = vec_along(bounds.low, extent, 0.5);
  double width = 0, height = 0;
  for (int a = 0; a < 3; a++) {
    width += fabs(u.at[a]) * extent.at[a];
    height += dimensions == 3 ? fabs(v.at[a]) * extent.at[a] : 0;
  }
  if (dimensions == 2) middle.at[2] = 0;
  const int columns = dimensions == 2 ? 200 * side : side, rows = dimensions == 2 ? 1 : side;
  int dark = 0;
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : dark)
  for (int ray = 0; ray < columns * rows; ray++) {
    const uint64_t random = mix_bits((uint64_t)ray + 1);
    const int column = ray % columns, row = ray / columns;
    const double across = (column + ldexp((double)(random >> 32), -32)) / columns - 0.5;
    const double down = (row + ldexp((uint32_t)random, -32)) / rows - 0.5;
    dark += is_blocked(scene, &bounds, vec_along(vec_along(middle, u, across * width), v, down * height), along);
  }
  return width * (dimensions == 3 ? height : 1) * dark / columns / rows;
}

double shadow_frontal_area(const Scene *scene, const Case *c, const Units *units, const int cells[3], Error *error) {
  Case unrotated = *c;
  g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(g_free), ignored = lines_create();
  unsigned unmoved = EVERY_AXIS; /* the domain's faces cut a body as it lies, so they count along these axes alone */
  for (guint i = 0; i < c->bodies->len; i++) {
    if (case_body(c, i) == c->container) continue;
    Body *body = g_memdup2(case_body(c, i), sizeof(Body));
    for (int a = 0; a < 3; a++)
      if (body->rotate.at[a] != 0) unmoved &= 1U << a;
    body->rotate = vec(0, 0, 0);
    g_ptr_array_add(bodies, body);
  }
  unrotated.bodies = bodies;
  const bool rotated = unmoved != EVERY_AXIS;
  Scene *turned_back = rotated ? scene_create(&unrotated, units, ignored, error) : NULL;
  if (rotated) scene = turned_back;
  const double area =
      scene ? shadow_cells(scene, shadow_bounds(scene, cells, unmoved), c->reference.drag, c->dimensions, 600) : 0;
  scene_free(turned_back);
  if (area == 0)
    node_fail(c->root, "reference.area", error,
              "no body casts a shadow along the drag direction; give the area as a number");
  return area * pow(units->spacing, c->dimensions - 1);
}

double shadow_blockage(const Scene *scene, const Case *c, const int cells[3]) {
  double whole = 0;
  for (int a = 0; a < c->dimensions; a++)
    whole += fabs(c->reference.drag.at[a]) * cells[(a + 1) % 3] * cells[(a + 2) % 3];
  return shadow_cells(scene, shadow_bounds(scene, cells, EVERY_AXIS), c->reference.drag, c->dimensions, 100) / whole;
}
