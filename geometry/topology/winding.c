#include "geometry/topology/winding.h"

#include "base/portable.h"

/* Each shell gets a share of ALL_RAYS in proportion to its area, but no fewer and no more than these limits. */
enum { ALL_RAYS = 20000, FEWEST_RAYS = 8, MOST_RAYS = 1000 };
/* A node farther away than this many of its radii counts as one dipole (Barill and others 2018). */
#define FAR_RADII 2.0

typedef struct {
  Ray ray;
  const Triangle *source;
  bool blocked[2]; /* whether another triangle lies behind the source, and ahead of it */
} Visibility;

static void note_blocker(const Triangle *triangle, void *context) {
  Visibility *visibility = context;
  double t;
  if (triangle->index != visibility->source->index &&
      triangle_crossing(triangle, visibility->ray.start, visibility->ray.step, 0, &t) && fabs(t) > 1e-6)
    visibility->blocked[t > 0] = true;
}

/* Returns a uniform random number from 0 up to 1. */
static double random_fraction(uint64_t *state) { return ldexp((double)(mix_bits(++*state) >> 11), -53); }

/* Casts a line in a random direction through a random point of the triangle. */
static Visibility cast_random_line(const Mesh *mesh, const Triangle *triangle, uint64_t *random) {
  const double reach = sqrt(random_fraction(random)), across = random_fraction(random);
  const double height = 2 * random_fraction(random) - 1, turn = 2 * G_PI * random_fraction(random);
  /* A unit normal plus a random point of the unit sphere gives cosine-weighted directions. */
  const Vec direction =
      vec_add(vec_unit(triangle_area(triangle)), vec_turn(vec(sqrt(1 - height * height), 0, height), 2, turn));
  Visibility visibility = {
      {triangle_point(triangle, reach * across, reach * (1 - across)), direction, -INFINITY, INFINITY}, triangle};
  mesh_visit_ray(mesh, &visibility.ray, note_blocker, &visibility);
  return visibility;
}

/* A shell's outside is the side from which more rays escape (Takayama, Jacobson, Kavan and Sorkine-Hornung 2014). */
void winding_face_outwards(Mesh *mesh) {
  g_autofree double *area = g_new0(double, mesh->count);
  g_autofree uint32_t(*escapes)[2] = g_malloc0_n(mesh->count, sizeof *escapes);
  double open_area = 0;
  for (const Triangle *t = mesh->triangles; t < mesh->triangles + mesh->count; t++) {
    const double own = t->kind == TRIANGLE_OPEN ? vec_length(triangle_area(t)) : 0;
    area[t->shell] += own;
    open_area += own;
  }
#pragma omp parallel for schedule(dynamic, 64)
  for (uint32_t i = 0; i < mesh->count; i++) {
    const Triangle *t = &mesh->triangles[i];
    if (t->kind != TRIANGLE_OPEN) continue;
    uint64_t random = (uint64_t)t->index << 32;
    const double shell_rays = CLAMP(ALL_RAYS * area[t->shell] / open_area, FEWEST_RAYS, MOST_RAYS);
    const double rays = shell_rays * vec_length(triangle_area(t)) / area[t->shell] + random_fraction(&random);
    for (int ray = 1; ray <= rays; ray++) {
      const Visibility visibility = cast_random_line(mesh, t, &random);
      for (int side = 0; side < 2; side++)
        __atomic_fetch_add(&escapes[t->shell][side], !visibility.blocked[side], __ATOMIC_RELAXED);
    }
  }
  for (Triangle *t = mesh->triangles; t < mesh->triangles + mesh->count; t++) {
    if (t->kind != TRIANGLE_OPEN) continue;
    if (escapes[t->shell][0] > escapes[t->shell][1]) triangle_flip(t);
    if (escapes[t->shell][0] + escapes[t->shell][1] == 0) t->kind = TRIANGLE_IGNORED;
  }
}

static void add_dipole(Dipole *sum, Vec centre, Vec normal, double area) {
  sum->area += area;
  sum->normal = vec_add(sum->normal, normal);
  if (area > 0) sum->centre = vec_along(sum->centre, vec_sub(centre, sum->centre), area / sum->area);
}

void winding_prepare(Mesh *mesh) {
  mesh->dipoles = g_new0(Dipole, 2 * (size_t)mesh->leaves);
  for (uint32_t node = 2 * mesh->leaves - 1; node > 0; node--) {
    Dipole *dipole = &mesh->dipoles[node];
    if (node >= mesh->leaves)
      for (size_t i = mesh_leaf_start(mesh, node); i < mesh_leaf_start(mesh, node + 1); i++) {
        const Triangle *t = &mesh->triangles[i];
        if (t->kind == TRIANGLE_OPEN)
          add_dipole(dipole, triangle_centre(t), triangle_area(t), vec_length(triangle_area(t)));
      }
    Vec farthest;
    for (int a = 0; a < 3; a++)
      farthest.at[a] =
          MAX(mesh->tree[node].high.at[a] - dipole->centre.at[a], dipole->centre.at[a] - mesh->tree[node].low.at[a]);
    dipole->radius = vec_length(farthest);
    if (node > 1) add_dipole(&mesh->dipoles[node / 2], dipole->centre, dipole->normal, dipole->area);
  }
}

/* The signed solid angle of a triangle seen from a point (Van Oosterom and Strackee 1983). */
static double solid_angle(const Triangle *triangle, Vec point) {
  const Vec a = vec_sub(triangle->corner[0], point), b = vec_sub(triangle->corner[1], point),
            c = vec_sub(triangle->corner[2], point);
  const double la = vec_length(a), lb = vec_length(b), lc = vec_length(c);
  return 2 * atan2(vec_dot(a, vec_cross(b, c)),
                   la * lb * lc + vec_dot(a, b) * lc + vec_dot(b, c) * la + vec_dot(c, a) * lb);
}

/* Returns the solid angle of the open triangles under a node. */
static double node_angle(const Mesh *mesh, uint32_t node, Vec point) {
  const Dipole *dipole = &mesh->dipoles[node];
  if (dipole->area == 0) return 0;
  const Vec offset = vec_sub(dipole->centre, point);
  const double distance = vec_length(offset);
  if (distance > FAR_RADII * dipole->radius) return vec_dot(dipole->normal, offset) / (distance * distance * distance);
  if (node < mesh->leaves) return node_angle(mesh, 2 * node, point) + node_angle(mesh, 2 * node + 1, point);
  double angle = 0;
  for (size_t t = mesh_leaf_start(mesh, node); t < mesh_leaf_start(mesh, node + 1); t++)
    if (mesh->triangles[t].kind == TRIANGLE_OPEN) angle += solid_angle(&mesh->triangles[t], point);
  return angle;
}

typedef struct {
  Vec point;
  double angle;
} AngleSum;

/* Adds the angle under which the point sees the triangle's section at z = 0. */
static void add_plane_angle(const Triangle *triangle, void *context) {
  AngleSum *sum = context;
  Vec ends[2];
  if (triangle->kind != TRIANGLE_OPEN || !triangle_section(triangle, ends)) return;
  const Vec from = vec_sub(ends[0], sum->point), to = vec_sub(ends[1], sum->point);
  sum->angle += atan2(vec_cross(from, to).at[2], vec_dot(from, to));
}

double winding_number(const Mesh *mesh, Vec point, int dimensions) {
  if (dimensions == 3) return node_angle(mesh_original(mesh), 1, mesh_to_original(mesh, point)) / (4 * G_PI);
  AngleSum sum = {point, 0};
  mesh_visit(mesh, &(Bounds){vec(-INFINITY, -INFINITY, 0), vec(INFINITY, INFINITY, 0)}, add_plane_angle, &sum);
  return sum.angle / (2 * G_PI);
}
