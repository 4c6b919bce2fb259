#include "geometry/frontal_area.h"

#include "base/lines.h"

/* The part of a body that counts. The domain's faces cut it as it lies, so after a `turn` they count along that turn's
 * axis alone, or where it is endless. */
static Bounds counted_part(Bounds body, const int cells[3], Vec turn) {
  for (int a = 0; a < 3; a++) {
    const bool clipped = turn.at[(a + 1) % 3] == 0 && turn.at[(a + 2) % 3] == 0;
    if (body.low.at[a] < (clipped ? -0.5 : -1e6)) body.low.at[a] = -0.5;
    if (body.high.at[a] > (clipped ? cells[a] - 0.5 : 1e6)) body.high.at[a] = cells[a] - 0.5;
  }
  return body;
}

static bool is_blocked(const Scene *scene, const Bounds *parts, Vec start, Vec along) {
  Hits hits = no_hits();
  for (int i = 0; i < scene->count && hits.first > hits.last; i++) {
    double stretch[2] = {-INFINITY, INFINITY};
    for (int a = 0; a < 3; a++)
      clip_to_slab(start.at[a], along.at[a], parts[i].low.at[a] - 1e-6, parts[i].high.at[a] + 1e-6, stretch);
    if (!scene->obstacles[i].holds_fluid && stretch[0] < stretch[1])
      obstacle_trace(&scene->obstacles[i], &(Ray){start, along, stretch[0], stretch[1]}, &hits);
  }
  return hits.first <= hits.last;
}

/* Casts a grid of rays, each moved at random within its square so that straight edges are not favoured. `turns`
 * are those that the scene's bodies have been relieved of, or NULL. */
static double shadow_cells(const Scene *scene, const Vec *turns, const int cells[3], const Case *c, int side) {
  const Vec along = c->reference.drag;
  const int dimensions = c->dimensions;
  g_autofree Bounds *parts = g_new(Bounds, scene->count);
  Bounds bounds = bounds_empty();
  for (int i = 0; i < scene->count; i++) {
    parts[i] = counted_part(scene->obstacles[i].bounds, cells, turns ? turns[i] : vec(0, 0, 0));
    if (!scene->obstacles[i].holds_fluid) bounds = bounds_around(bounds, parts[i]);
  }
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
    dark += is_blocked(scene, parts, vec_along(vec_along(middle, u, across * width), v, down * height), along);
  }
  return width * (dimensions == 3 ? height : 1) * dark / columns / rows;
}

double frontal_area(const Scene *scene, const Case *c, const Units *units, const int cells[3], Error *error) {
  Case unrotated = *c;
  g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(g_free), ignored = lines_create();
  g_autofree Vec *turns = g_new0(Vec, c->bodies->len);
  bool rotated = false;
  for (guint i = 0; i < c->bodies->len; i++) {
    if (case_body(c, i) == c->container) continue;
    Body *body = g_memdup2(case_body(c, i), sizeof(Body));
    turns[bodies->len] = body->rotate;
    rotated |= vec_length(body->rotate) > 0;
    body->rotate = vec(0, 0, 0);
    g_ptr_array_add(bodies, body);
  }
  unrotated.bodies = bodies;
  Scene *turned_back = rotated ? scene_create(&unrotated, units, ignored, error) : NULL;
  if (rotated) scene = turned_back;
  const double area = scene ? shadow_cells(scene, turns, cells, c, 600) : 0;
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
  return shadow_cells(scene, NULL, cells, c, 100) / whole;
}
