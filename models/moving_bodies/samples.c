#include "models/moving_bodies/samples.h"

#include "geometry/distance.h"

#define TRIAL_SPACING 0.4 /* in cells */

Mesh surface_mesh(const BodySurface *surface) {
  Mesh mesh = {g_new(Triangle, surface->corners->len / 3)};
  FOR_EACH_TRIANGLE(corner, surface) mesh.triangles[mesh.count++] = triangle_of(corner);
  mesh_build_tree(&mesh);
  return mesh;
}

typedef struct {
  Ray ray;
  int winding;
} Winding;

static void count_crossing(const Triangle *triangle, void *context) {
  Winding *w = context;
  double t;
  if (triangle_crossing(triangle, w->ray.start, w->ray.step, 0, &t) && t > 0)
    w->winding += vec_dot(triangle_area(triangle), w->ray.step) > 0 ? 1 : -1;
}

static bool is_hidden(const Mesh *mesh, int dimensions, SurfacePoint sample) {
  Winding w = {
      {vec_along(sample.point, sample.normal, 0.01), vec(0.8713, 0.3917, dimensions == 3 ? 0.2957 : 0), 0, 1e9}};
  mesh_visit_ray(mesh, &w.ray, count_crossing, &w);
  return w.winding > 0;
}

typedef struct {
  const BodySurface *surface;
  const Mesh *mesh;
  GHashTable *taken;
  GArray *samples;
} Sampling;

static guint hash_key(const void *key) { return (guint)mix_bits(*(const uint64_t *)key); }

static void offer(Sampling *s, Vec point, Vec normal) {
  int facing = 0;
  uint64_t key = 0;
  for (int a = 0; a < 3; a++) {
    if (fabs(normal.at[a]) > fabs(normal.at[facing])) facing = a;
    key = key << 20 | ((uint64_t)llround(point.at[a] + 0.013) & 0xfffffU);
  }
  key = key << 3 | (uint64_t)(2 * facing + (normal.at[facing] > 0));
  const SurfacePoint sample = {point, normal};
  if (!g_hash_table_add(s->taken, g_memdup2(&key, sizeof key))) return;
  if (s->surface->is_sheet || !is_hidden(s->mesh, s->surface->dimensions, sample))
    g_array_append_val(s->samples, sample);
}

static void offer_line(Sampling *s, Vec from, Vec to, Vec normal) {
  const int steps = (int)ceil(vec_length(vec_sub(to, from)) / TRIAL_SPACING);
  for (int k = 0; k <= steps; k++) {
    const Vec point = vec_along(from, vec_sub(to, from), (double)k / MAX(steps, 1));
    offer(s, point, normal);
    if (s->surface->is_sheet) offer(s, point, vec_scale(normal, -1));
  }
}

/* The passes 0 to 2 take a triangle's corners, its edges and its inside. */
static void offer_triangle(Sampling *s, const Vec corner[3], Vec normal, int pass) {
  for (int k = 0; k < 3 && pass < 2; k++) offer_line(s, corner[k], corner[(k + pass) % 3], normal);
  if (pass < 2 || s->surface->dimensions == 2) return;
  const Triangle t = triangle_of(corner);
  const int lines = (int)ceil(
      MAX(vec_length(vec_sub(corner[1], corner[0])), vec_length(vec_sub(corner[2], corner[0]))) / TRIAL_SPACING);
  for (int k = 1; k < lines; k++)
    offer_line(s, triangle_point(&t, (double)k / lines, 0), triangle_point(&t, 0, (double)k / lines), normal);
}

GArray *surface_samples(const BodySurface *surface, const Mesh *mesh) {
  g_autoptr(GHashTable) taken = g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
  Sampling s = {surface, mesh, taken, g_array_new(false, false, sizeof(SurfacePoint))};
  for (int pass = 0; pass < 3; pass++)
    for (guint i = 0; i < surface->corners->len; i += 3) {
      const Vec corner[3] = {surface_corner(surface, i), surface_corner(surface, i + 1),
                             surface_corner(surface, i + 2)};
      offer_triangle(&s, corner, vec_unit(area_within(&g_array_index(surface->corners, Vec, i))), pass);
    }
  return s.samples;
}

double surface_distance(const BodySurface *surface, const Mesh *mesh, Vec point, double limit, Vec *away) {
  const Bounds everywhere = bounds_grown((Bounds){0}, INFINITY);
  return obstacle_distance(&(Obstacle){.mesh = (Mesh *)mesh}, point, &everywhere, surface->dimensions, limit, away);
}
