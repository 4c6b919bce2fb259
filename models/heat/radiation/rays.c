#include "models/heat/radiation/rays.h"

#define GAP 1e-6 /* in cells */
enum { MOST_LEGS = 256 };

RayTracer ray_tracer_create(const Setup *setup, const Facets *facets) {
  const RayTracer tracer = {setup, facets, g_ptr_array_new_with_free_func((GDestroyNotify)formula_free)};
  for (guint i = 0; i < setup->c->boundaries->len; i++)
    g_ptr_array_add(tracer.patches, formula_create(&case_boundary(setup->c, i)->where));
  return tracer;
}

void ray_tracer_free(RayTracer *tracer) { g_ptr_array_unref(tracer->patches); }

/* A patch comes before a boundary of the whole face. */
static int surface_on_face(const RayTracer *tracer, int face, Vec point) {
  const Case *c = tracer->setup->c;
  int surface = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!(b->faces >> face & 1)) continue;
    const bool is_patch = b->where.node && !b->where.node->is_default;
    if (is_patch
            ? formula_value(tracer->patches->pdata[i], units_to_point(&tracer->setup->numerics.units, point), 0) != 0
            : !surface)
      surface = 1 + (int)i;
  }
  return surface;
}

/* Returns how far the ray goes within the domain, and sets the axis of the face that it leaves by. */
static double length_in_domain(const Setup *setup, Vec start, Vec direction, int *axis) {
  double length = INFINITY;
  for (int a = 0; a < setup->c->dimensions; a++) {
    if (direction.at[a] == 0) continue;
    const double to_face = ((direction.at[a] > 0 ? setup->numerics.cells[a] : 0) - 0.5 - start.at[a]) / direction.at[a];
    if (to_face < length) *axis = a;
    length = MIN(length, to_face);
  }
  return MAX(length, 0);
}

/* A body that only touches the domain's face from outside is not met, but a vessel's opening there is. */
static Hits bodies_met(const Scene *scene, Vec start, Vec direction, double length) {
  Hits hits = no_hits();
  if (length > GAP) scene_trace(scene, start, direction, 0, length - GAP, &hits);
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count && isinf(hits.first); o++)
    if (o->holds_fluid) obstacle_trace(o, &(Ray){start, direction, 0, length + 1e-3}, &hits);
  if (scene->caps && isinf(hits.first)) obstacle_trace(scene->caps, &(Ray){start, direction, 0, length + 1e-3}, &hits);
  return hits;
}

static Vec normal_of_body(const Setup *setup, int surface, Vec point, Vec direction) {
  const Opening *opening = scene_surface(setup->scene, surface)->opening;
  Vec normal = opening ? vec_scale(opening->normal, -1) : scene_normal(setup->scene, surface, point, direction);
  if (setup->c->dimensions == 2) normal.at[2] = 0;
  return vec_unit(vec_length(normal) > 0 ? normal : vec_scale(direction, -1));
}

int ray_follow(const RayTracer *tracer, Vec start, Vec direction) {
  const Setup *setup = tracer->setup;
  for (int leg = 0; leg < MOST_LEGS; leg++) {
    int axis = 0;
    const double length = length_in_domain(setup, start, direction, &axis);
    const Hits hits = bodies_met(setup->scene, start, direction, length);
    if (hits.first <= 0) return NO_FACET; /* it began within a body */
    SurfacePoint end = {vec_along(start, direction, isinf(hits.first) ? length : hits.first)};
    int surface = hits.first_surface;
    const bool is_upper = direction.at[axis] > 0;
    if (!isinf(hits.first)) {
      end.normal = normal_of_body(setup, surface, end.point, direction);
    } else if (setup->c->domain.periodic >> axis & 1) {
      start = end.point;
      start.at[axis] = (is_upper ? 0 : setup->numerics.cells[axis]) - 0.5;
      continue;
    } else {
      end.normal.at[axis] = is_upper ? -1 : 1;
      surface = surface_on_face(tracer, 2 * axis + is_upper, end.point);
    }
    start = end.point = vec_along(end.point, end.normal, 10 * GAP);
    if (!surface_is_mirror(scene_surface(setup->scene, surface))) return facets_find(tracer->facets, surface, end);
    direction = vec_along(direction, end.normal, -2 * vec_dot(direction, end.normal));
  }
  return NO_FACET;
}
