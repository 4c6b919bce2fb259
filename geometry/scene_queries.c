/* Where points and rays meet the bodies of a scene. scene.c builds it. */
#include "geometry/scene.h"

/* Takes a point near one of a shape's periodic copies to the same place near the original. */
static Vec on_copy(const Obstacle *obstacle, guint copy, Vec point) {
  return vec_sub(point, g_array_index(obstacle->shifts, Vec, copy));
}

bool obstacle_shape_is_solid(const Obstacle *obstacle, Vec point, double margin) {
  if (obstacle->holds_fluid) return !shape_contains(&obstacle->shape, point, -margin);
  for (guint i = 0; i < obstacle->shifts->len; i++)
    if (shape_contains(&obstacle->shape, on_copy(obstacle, i, point), margin)) return true;
  return false;
}

typedef struct {
  Ray ray;
  const Obstacle *obstacle;
  Hits *hits;
} Trace;

/* Records that the ray is within a body from t = enter to t = leave. */
static void note_stretch(const Trace *trace, double enter, double leave, int surface) {
  const Ray *ray = &trace->ray;
  if (enter > ray->high + 1e-9 || leave < ray->low - 1e-9) return;
  Hits *hits = trace->hits;
  enter = CLAMP(enter, ray->low, ray->high);
  leave = CLAMP(leave, ray->low, ray->high);
  if (enter < hits->first) {
    hits->first = enter;
    hits->first_surface = surface;
  }
  if (leave > hits->last) {
    hits->last = leave;
    hits->last_surface = surface;
  }
}

static void trace_triangle(const Triangle *triangle, void *context) {
  const Trace *trace = context;
  double t;
  if (!triangle_crossing(triangle, trace->ray.start, trace->ray.step, 1e-12, &t)) return;
  const int named =
      triangle->opening ? g_array_index(trace->obstacle->openings, Opening, triangle->opening - 1).surface : 0;
  note_stretch(trace, t, t, named ? named : trace->obstacle->first_surface + (int)triangle->solid);
}

/* Returns the surface that a ray meets at t: the boundary of a named opening there, or else the body's own. */
static int surface_on_shape(const Obstacle *obstacle, const Ray *ray, double t) {
  for (guint i = 0; obstacle->openings && i < obstacle->openings->len; i++) {
    const Opening *opening = &g_array_index(obstacle->openings, Opening, i);
    if (opening->surface && vec_dot(ray->step, opening->normal) != 0 &&
        fabs(vec_dot(vec_sub(vec_along(ray->start, ray->step, t), opening->centre), opening->normal)) < 1e-7)
      return opening->surface;
  }
  return obstacle->first_surface;
}

void obstacle_trace(const Obstacle *obstacle, const Ray *ray, Hits *hits) {
  Trace trace = {*ray, obstacle, hits};
  double enter, leave;
  if (obstacle->mesh) {
    mesh_visit_ray(obstacle->mesh, ray, trace_triangle, &trace);
    return;
  }
  for (guint i = 0; !obstacle->image && i < obstacle->shifts->len; i++) {
    if (!shape_crossing(&obstacle->shape, on_copy(obstacle, i, ray->start), ray->step, &enter, &leave)) continue;
    note_stretch(&trace, enter, obstacle->holds_fluid ? enter : leave, surface_on_shape(obstacle, ray, enter));
    note_stretch(&trace, leave, leave, surface_on_shape(obstacle, ray, leave));
  }
}

void scene_trace(const Scene *scene, Vec start, Vec step, double low, double high, Hits *hits) {
  Bounds box = bounds_empty();
  bounds_include(&box, vec_along(start, step, low));
  bounds_include(&box, vec_along(start, step, high));
  box = bounds_grown(box, 1e-7);
  for (int i = 0; i < scene->count; i++)
    if (bounds_overlap(&scene->obstacles[i].bounds, &box))
      obstacle_trace(&scene->obstacles[i], &(Ray){start, step, low, high}, hits);
  if (scene->caps) obstacle_trace(scene->caps, &(Ray){start, step, low, high}, hits);
}

/* Returns the periodic copy of a shape that a point of its surface lies on. */
static guint copy_at(const Obstacle *obstacle, Vec point) {
  guint copy = obstacle->shifts->len - 1;
  while (copy > 0 && !shape_contains(&obstacle->shape, on_copy(obstacle, copy, point), 1e-3)) copy--;
  return copy;
}

Vec scene_normal(const Scene *scene, int surface, Vec point, Vec step) {
  const double reach = 1e-3;
  const Obstacle *obstacle = &scene->obstacles[scene_surface(scene, surface)->obstacle];
  Vec normal = vec(0, 0, 0);
  /* A ray that grazes an edge meets two faces, and the one by which it enters counts. */
  if (obstacle->mesh)
    normal = mesh_first_hit(obstacle->mesh, (Ray){point, step, -reach, reach}).area;
  else if (!obstacle->image)
    normal = shape_normal(&obstacle->shape, on_copy(obstacle, copy_at(obstacle, point), point), step);
  return vec_scale(normal, vec_dot(normal, step) > 0 ? -1 : 1);
}

double obstacle_ground_level(const Obstacle *obstacle, Vec point) {
  const double gap = 1e-4; /* in cells */
  Ray ray = {vec(point.at[0], point.at[1], 0), vec(0, 0, 1), -INFINITY, INFINITY};
  Hits all = no_hits(), above_base = no_hits();
  obstacle_trace(obstacle, &ray, &all);
  if (all.first > all.last) return -INFINITY;
  ray.low = all.first + gap;
  obstacle_trace(obstacle, &ray, &above_base);
  return MIN(above_base.first, all.last);
}
