#include "models/atmosphere/terrain.h"

#include "base/lines.h"
#include "geometry/scene.h"
#include "models/atmosphere/settings.h"

#define LEAST_COVER 0.98 /* of the domain; it leaves room for small holes */
#define INSET 1e-4       /* as a share of the domain, so that a terrain of just its size is met */

enum { POINTS = GROUND_POINTS * GROUND_POINTS };

/* Finds a body's level at each point of the map, in m, and returns at how many it lies. */
static int sound(const Obstacle *obstacle, const GroundMap *map, const Units *units, double *levels) {
  int met = 0;
#pragma omp parallel for reduction(+ : met)
  for (int i = 0; i < POINTS; i++) {
    Vec point = map->origin;
    for (int a = 0; a < 2; a++) {
      const int place = a ? i / GROUND_POINTS : i % GROUND_POINTS;
      point.at[a] += map->size.at[a] * CLAMP(place / (GROUND_POINTS - 1.0), INSET, 1 - INSET);
    }
    const double level = obstacle_ground_level(obstacle, units_to_lattice(units, point));
    levels[i] = units_to_point(units, vec(0, 0, level)).at[2];
    met += isfinite(level);
  }
  return met;
}

static bool spans(const Obstacle *obstacle, const GroundMap *map, const Units *units) {
  const Vec extent = vec_scale(vec_sub(obstacle->bounds.high, obstacle->bounds.low), units->spacing);
  return extent.at[0] > LEAST_COVER * map->size.at[0] && extent.at[1] > LEAST_COVER * map->size.at[1];
}

/* Returns the point on the ground in the middle of the buildings, or else of the domain. It is rounded, so that it does
 * not depend on the cells. */
static Vec site_centre(const Scene *scene, const GroundMap *map, const Units *units) {
  Bounds site = bounds_empty();
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++)
    if (!o->body->is_terrain) site = bounds_around(site, o->drawn);
  const double unit = pow(10, floor(log10(map->size.at[0])) - 4);
  Vec centre = vec_along(map->origin, map->size, 0.5);
  for (int a = 0; a < 2 && site.low.at[0] <= site.high.at[0]; a++) {
    const double low = MAX(units_to_point(units, site.low).at[a], map->origin.at[a]),
                 high = MIN(units_to_point(units, site.high).at[a], map->origin.at[a] + map->size.at[a]);
    centre.at[a] = unit * round((low + high) / 2 / unit);
  }
  centre.at[2] = unit * round((centre.at[2] - ground_map_height(map, centre)) / unit);
  return centre;
}

bool terrain_find(Case *c, Error *error) {
  if (!c->atmosphere || c->atmosphere->ground.heights) return true;
  GroundMap *map = &case_atmosphere(c)->ground;
  const Units units = {MAX(c->domain.spacing, vec_length(map->size) / GROUND_POINTS), .origin = map->origin,
                       .dimensions = 3};
  g_autoptr(GPtrArray) repeated = lines_create();
  Scene *scene = scene_create(c, &units, repeated, error);
  if (!scene) return false;
  GPtrArray *held = lines_create();
  g_ptr_array_add(c->lists, held);
  g_ptr_array_add(held, map->heights = g_new(double, POINTS));
  for (int i = 0; i < POINTS; i++) map->heights[i] = map->origin.at[2];
  g_autofree double *levels = g_new(double, POINTS);
  for (int k = 0; k < scene->count; k++) {
    Body *body = c->bodies->pdata[k];
    if (body->image || !(body->is_terrain || spans(&scene->obstacles[k], map, &units))) continue;
    body->is_terrain |= sound(&scene->obstacles[k], map, &units, levels) >= LEAST_COVER * POINTS;
    if (!body->is_terrain) continue;
    if (!node_given(body->is.node, "roughness")) body->law.roughness = c->atmosphere->roughness;
    for (int i = 0; i < POINTS; i++) map->heights[i] = MAX(map->heights[i], levels[i]);
  }
  if (!node_given(c->root, "reference.center")) c->reference.center = site_centre(scene, map, &units);
  scene_free(scene);
  for (int i = 0; i < POINTS; i++)
    if (map->heights[i] >= map->origin.at[2] + map->size.at[2])
      return node_fail(c->root, "domain.size", error,
                       "the ground rises to z = %.5g m, above the domain's top; raise domain.origin or the size",
                       map->heights[i]);
  return true;
}
