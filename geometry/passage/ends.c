#include "geometry/passage/ends.h"

#include "geometry/mesh.h"
#include "geometry/openings.h"
#include "geometry/passage/sight.h"
#include "geometry/topology/adjacency.h"

#define FLAT 0.9998    /* the cosine of the 1 degree by which the triangles of a flat face may differ */
#define BENT 0.9986    /* the cosine of the 3 degrees by which a wall must fall away from such a face */
#define SAME_END 0.94  /* the cosine of the 20 degrees by which two planes through one hole may differ */
#define KNIFE (-0.1)   /* the cosine between the normals at an edge that is sharper than 84 degrees */
#define LEAST_SKY 0.15 /* a plate in an open pipe sees this much from about a diameter within it */
#define LEAST_RADIUS 1 /* in voxels */
enum { RIM_RAYS = 12, SKY_POINTS = 3 };

typedef struct {
  const Mesh *walls;
  const Body *body;
  Adjacency adj;    /* of that body's triangles */
  GPtrArray *holes; /* Mouth: all that have been traced, with an end or without */
} Search;

/* A point lies in the plane that has this unit normal. */
typedef SurfacePoint Plane;

static bool is_traced(const Search *s, Vec point, Vec normal) {
  for (guint i = 0; i < s->holes->len; i++) {
    const Mouth *m = s->holes->pdata[i];
    const double height = fabs(vec_dot(vec_sub(point, m->centre), m->normal));
    if (vec_dot(m->normal, normal) > (m->rim ? SAME_END : FLAT) && height < (m->rim ? 1 : MOUTH_DEPTH / 2) &&
        mouth_covers(m, point))
      return true;
  }
  return false;
}

/* Returns how far the farthest wall lies from a point, if walls surround it just below the plane and most of them end
 * there. Otherwise it returns 0. */
static double radius_of_hole(const Search *s, Vec point, Vec normal, Vec across) {
  const Vec below = vec_along(point, normal, -MOUTH_DEPTH), above = vec_along(point, normal, 0.5);
  if (isfinite(sight_distance(s->walls, below, normal, 2 * MOUTH_DEPTH))) return 0;
  double radius = 0;
  for (int k = 0, going_on = 0; k < RIM_RAYS; k++) {
    const double angle = 2 * G_PI * (k + 0.1) / RIM_RAYS;
    const Vec direction = vec_along(vec_scale(across, cos(angle)), vec_cross(normal, across), sin(angle));
    const double distance = sight_distance(s->walls, below, direction, INFINITY);
    if (isinf(distance)) return 0;
    going_on += isfinite(sight_distance(s->walls, above, direction, distance + 1));
    if (2 * going_on > RIM_RAYS) return 0;
    radius = MAX(radius, distance);
  }
  return radius;
}

/* Looks for a hole beside an edge, on the right as seen from above the plane. It starts off the edge's middle, where
 * the lines of a regular mesh meet. */
static void look_beside(Search *s, Vec from, Vec to, Plane plane) {
  const Vec edge = vec_sub(to, from), right = vec_cross(edge, plane.normal);
  if (vec_length(right) == 0) return;
  Vec point = vec_add(vec_along(from, edge, G_SQRT2 - 1), vec_unit(right));
  point = vec_along(point, plane.normal, vec_dot(vec_sub(plane.point, point), plane.normal));
  /* Seen from its edge, half of a hole's wall would be that one face, as on a facet of a rounded lip. */
  const double chord =
      sight_distance(s->walls, vec_along(point, plane.normal, -MOUTH_DEPTH), vec_unit(right), INFINITY);
  if (isinf(chord)) return;
  point = vec_along(point, vec_unit(right), MAX(0, chord - 1) / 2);
  if (is_traced(s, point, plane.normal)) return;
  const double radius = radius_of_hole(s, point, plane.normal, vec_unit(right));
  if (radius < LEAST_RADIUS) return;
  Mouth *mouth = mouth_trace(s->walls, point, plane.normal, radius);
  mouth->body = s->body;
  g_ptr_array_add(s->holes, mouth);
}

/* Lists the triangles of the flat face round a seed, gives them its number in `face`, and returns its plane. */
static Plane grow_face(const Adjacency *adj, uint32_t seed, uint32_t *face, GArray *members) {
  Vec area = vec(0, 0, 0), moment = area;
  double size = 0;
  g_array_append_val(members, seed);
  face[seed] = seed + 1;
  for (guint i = 0; i < members->len; i++) {
    const uint32_t member = g_array_index(members, uint32_t, i);
    const Triangle *t = &adj->triangles[member];
    area = vec_add(area, triangle_area(t));
    size += vec_length(triangle_area(t));
    moment = vec_along(moment, triangle_centre(t), vec_length(triangle_area(t)));
    for (uint32_t edge = 3 * member; edge < 3 * member + 3; edge++) {
      const uint32_t next = adj->partner[edge] / 3;
      if (adj->partner[edge] >= CROWDED_EDGE || face[next] ||
          vec_dot(normal_or(&adj->triangles[next], vec_unit(area)), vec_unit(area)) < FLAT)
        continue;
      face[next] = seed + 1;
      g_array_append_val(members, next);
    }
  }
  return (Plane){vec_scale(moment, 1 / size), vec_unit(area)};
}

/* Whether the surface ends at an edge of a flat face, or falls away from the face there. */
static bool falls_away(const Adjacency *adj, uint32_t edge, Vec normal) {
  if (adj->partner[edge] >= CROWDED_EDGE) return true;
  const Triangle *beyond = &adj->triangles[adj->partner[edge] / 3];
  return vec_dot(normal_or(beyond, vec(0, 0, 0)), normal) < BENT &&
         vec_dot(vec_sub(triangle_centre(beyond), corner_at(adj, edge)), normal) < 0;
}

static void search_faces(Search *s) {
  const Adjacency *adj = &s->adj;
  g_autofree uint32_t *face = g_new0(uint32_t, adj->count);
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(uint32_t));
  for (uint32_t seed = 0; seed < adj->count; seed++) {
    if (face[seed] || vec_length(normal_or(&adj->triangles[seed], vec(0, 0, 0))) == 0) continue;
    const Plane plane = grow_face(adj, seed, face, g_array_set_size(members, 0));
    for (guint i = 0; i < 3 * members->len; i++) {
      const uint32_t edge = 3 * g_array_index(members, uint32_t, i / 3) + i % 3;
      if (falls_away(adj, edge, plane.normal))
        look_beside(s, corner_at(adj, edge), corner_at(adj, next_corner(edge)), plane);
    }
  }
}

/* A loop of corners that lies in a plane may be a rim, seen from either side. */
static void search_loop(Search *s, const Vec *corner, guint count) {
  Vec area = vec(0, 0, 0);
  for (guint i = 1; i + 1 < count; i++)
    area = vec_add(area, triangle_area(&(Triangle){{corner[0], corner[i], corner[i + 1]}}));
  if (vec_length(area) < 1) return;
  const Vec normal = vec_unit(area);
  for (guint i = 1; i < count; i++)
    if (fabs(vec_dot(vec_sub(corner[i], corner[0]), normal)) > MOUTH_DEPTH) return;
  look_beside(s, corner[1], corner[0], (Plane){corner[0], normal});
  look_beside(s, corner[0], corner[1], (Plane){corner[0], vec_scale(normal, -1)});
}

/* A bevelled pipe or a sheet ends in an edge, and has no flat face there. The surface is first slit along such edges.
 */
static void search_knife_edges(Search *s) {
  Adjacency *adj = &s->adj;
  const Vec none = vec(0, 0, 0);
  for (uint32_t edge = 0; edge < 3 * adj->count; edge++)
    if (adj->partner[edge] < CROWDED_EDGE && vec_dot(normal_or(&adj->triangles[edge / 3], none),
                                                     normal_or(&adj->triangles[adj->partner[edge] / 3], none)) < KNIFE)
      adj->partner[edge] = NO_EDGE;
  g_autofree bool *taken = g_new0(bool, 3 * (size_t)adj->count);
  g_autoptr(GArray) loop = g_array_new(false, false, sizeof(Vec));
  for (uint32_t first = 0; first < 3 * adj->count; first++) {
    if (adj->partner[first] != NO_EDGE || taken[first]) continue;
    uint32_t edge = first;
    for (g_array_set_size(loop, 0); edge != NO_EDGE && !taken[edge]; edge = next_open_edge(adj, edge)) {
      taken[edge] = true;
      g_array_append_vals(loop, (Vec[]){corner_at(adj, edge)}, 1);
    }
    if (edge == first) search_loop(s, (const Vec *)(void *)loop->data, loop->len);
  }
}

static bool sees_sky(const Mesh *closed, const Mouth *mouth) {
  Vec points[SKY_POINTS];
  mouth_sample(mouth, points, SKY_POINTS);
  double sky = 0;
  for (int i = 0; i < SKY_POINTS; i++)
    sky += sight_of_sky(closed, vec_along(points[i], mouth->normal, 2 * MOUTH_DEPTH), mouth->normal) / SKY_POINTS;
  return sky > LEAST_SKY;
}

/* Two ends that face each other across a gap, as where a gasket is missing, are a leak and no openings. */
static bool faces_gap(const Mesh *closed, const Mouth *mouth) {
  const double width = sqrt(opening_within(mouth->rim, OPENING_MOUTH).area);
  Vec points[SKY_POINTS];
  mouth_sample(mouth, points, SKY_POINTS);
  for (int i = 0; i < SKY_POINTS; i++)
    if (isinf(sight_distance(closed, vec_along(points[i], mouth->normal, 2 * MOUTH_DEPTH), mouth->normal, width / 2)))
      return false;
  return true;
}

static void keep_outermost(GPtrArray *holes, const Part *part) {
  g_autoptr(GArray) triangles = g_array_copy(part->triangles);
  for (guint i = 0; i < holes->len; i++) {
    const GArray *cover = ((const Mouth *)holes->pdata[i])->cover;
    if (cover) g_array_append_vals(triangles, cover->data, cover->len);
  }
  Mesh *closed = g_new0(Mesh, 1);
  mesh_add(closed, (const Triangle *)(void *)triangles->data, triangles->len);
  for (guint i = holes->len; i-- > 0;)
    if (!((const Mouth *)holes->pdata[i])->cover || !sees_sky(closed, holes->pdata[i]) ||
        faces_gap(closed, holes->pdata[i]))
      g_ptr_array_remove_index(holes, i);
  mesh_free(closed);
}

GPtrArray *ends_find(const Part *part, const Mesh *walls) {
  Search s = {walls, .holes = g_ptr_array_new_with_free_func((GDestroyNotify)mouth_free)};
  const Triangle *triangles = (const Triangle *)(void *)part->triangles->data;
  for (uint32_t first = 0, end; first < part->triangles->len; first = end) {
    for (end = first + 1; end < part->triangles->len && triangles[end].solid == triangles[first].solid;) end++;
    s.body = part->bodies->pdata[triangles[first].solid];
    s.adj = adjacency_create(triangles + first, end - first);
    search_faces(&s);
    search_knife_edges(&s);
    adjacency_free(&s.adj);
  }
  keep_outermost(s.holes, part);
  return s.holes;
}
