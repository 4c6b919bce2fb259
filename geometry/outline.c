#include "geometry/outline.h"

#include "base/lines.h"

/* Returns the bounds of the part of a body that counts, which is the part within the domain. The faces cut the body as
 * it lies after its rotation, `turn`. So a rotated body is clipped only along the axis of that rotation, or where it is
 * endless. */
static Bounds counted_part(Bounds body, const int cells[3], Vec turn) {
  for (int a = 0; a < 3; a++) {
    const bool clipped = turn.at[(a + 1) % 3] == 0 && turn.at[(a + 2) % 3] == 0;
    if (body.low.at[a] < (clipped ? -0.5 : -1e6)) body.low.at[a] = -0.5;
    if (body.high.at[a] > (clipped ? cells[a] - 0.5 : 1e6)) body.high.at[a] = cells[a] - 0.5;
  }
  return body;
}

static bool casts_shadow(const Obstacle *obstacle) { return !obstacle->holds_fluid && !obstacle->body->is_terrain; }

static bool is_blocked(const Scene *scene, const Bounds *parts, Vec start, Vec along) {
  Hits hits = no_hits();
  for (int i = 0; i < scene->count && hits.first > hits.last; i++) {
    double stretch[2] = {-INFINITY, INFINITY};
    for (int a = 0; a < 3; a++)
      clip_to_slab(start.at[a], along.at[a], parts[i].low.at[a] - 1e-6, parts[i].high.at[a] + 1e-6, stretch);
    if (casts_shadow(&scene->obstacles[i]) && stretch[0] < stretch[1])
      obstacle_trace(&scene->obstacles[i], &(Ray){start, along, stretch[0], stretch[1]}, &hits);
  }
  return hits.first <= hits.last;
}

/* Returns the projected area in lattice units, from a grid of rays with `side` along each edge. Each ray is moved at
 * random within its square, so that straight edges cause no bias. `turns` holds the rotations that were taken off the
 * scene's bodies, or is NULL. */
static double projected_area(const Scene *scene, const Vec *turns, const int cells[3], const Case *c, int side) {
  const Vec along = c->reference.drag;
  const int dimensions = c->dimensions;
  g_autofree Bounds *parts = g_new(Bounds, scene->count);
  Bounds bounds = bounds_empty();
  for (int i = 0; i < scene->count; i++) {
    parts[i] = counted_part(scene->obstacles[i].bounds, cells, turns ? turns[i] : vec(0, 0, 0));
    if (casts_shadow(&scene->obstacles[i])) bounds = bounds_around(bounds, parts[i]);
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
  int blocked = 0;
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : blocked)
  for (int ray = 0; ray < columns * rows; ray++) {
    const uint64_t random = mix_bits((uint64_t)ray + 1);
    const int column = ray % columns, row = ray / columns;
    const double across = (column + ldexp((double)(random >> 32), -32)) / columns - 0.5;
    const double down = (row + ldexp((uint32_t)random, -32)) / rows - 0.5;
    blocked += is_blocked(scene, parts, vec_along(vec_along(middle, u, across * width), v, down * height), along);
  }
  return width * (dimensions == 3 ? height : 1) * blocked / columns / rows;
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
  Scene *unrotated_scene = rotated ? scene_create(&unrotated, units, ignored, error) : NULL;
  if (rotated) scene = unrotated_scene;
  const double area = scene ? projected_area(scene, turns, cells, c, 600) : 0;
  scene_free(unrotated_scene);
  if (area == 0)
    node_fail(c->root, "reference.area", error,
              "no body casts a shadow along the drag direction; give the area as a number");
  return area * pow(units->spacing, c->dimensions - 1);
}

double blockage_ratio(const Scene *scene, const Case *c, const int cells[3]) {
  double whole = 0;
  for (int a = 0; a < c->dimensions; a++)
    whole += fabs(c->reference.drag.at[a]) * cells[(a + 1) % 3] * cells[(a + 2) % 3];
  return projected_area(scene, NULL, cells, c, 100) / whole;
}

enum { RAYS = 64 }; /* along each side of the body's bounds */
/* The mean cosine between the stream and the normal, just inside the outline. It is 0.2 on a sphere, and 1 on a disc.
 */
#define MOST_FACING 0.45

/* Returns that cosine where a ray first meets the body, or -1 if it passes by. */
static double facing_at(const Scene *scene, const Obstacle *obstacle, Vec start, Vec along) {
  Hits hits = no_hits();
  obstacle_trace(obstacle, &(Ray){start, along, -INFINITY, INFINITY}, &hits);
  if (hits.first > hits.last) return -1;
  const Vec normal = scene_normal(scene, hits.first_surface, vec_along(start, along, hits.first), along);
  return vec_length(normal) > 0 ? fabs(vec_dot(vec_unit(normal), along)) : 1;
}

/* The outermost rays pass by the body, unless a face of the domain cuts it there. */
bool outline_is_round(const Scene *scene, const Obstacle *obstacle, const int cells[3], int axis, int side) {
  const Vec along = vec_scale(vec(axis == 0, axis == 1, axis == 2), side);
  double facing[RAYS][RAYS], sum = 0;
  for (int ray = 0; ray < RAYS * RAYS; ray++) {
    Vec start = vec(0, 0, 0);
    for (int k = 1; k < 3; k++) {
      const int a = (axis + k) % 3, place = k == 1 ? ray % RAYS : ray / RAYS;
      const double low = MAX(obstacle->drawn.low.at[a], -0.5), high = MIN(obstacle->drawn.high.at[a], cells[a] - 0.5);
      start.at[a] = CLAMP(low + (high - low) * (place - 0.5) / (RAYS - 2), -0.499, cells[a] - 0.501);
    }
    facing[ray / RAYS][ray % RAYS] = facing_at(scene, obstacle, start, along);
  }
  int count = 0;
  for (int v = 1; v < RAYS - 1; v++)
    for (int u = 1; u < RAYS - 1; u++) {
      const double least = MIN(MIN(facing[v - 1][u], facing[v + 1][u]), MIN(facing[v][u - 1], facing[v][u + 1]));
      if (facing[v][u] < 0 || least >= 0) continue;
      sum += facing[v][u];
      count++;
    }
  return sum < MOST_FACING * count;
}
