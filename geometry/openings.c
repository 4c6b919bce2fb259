#include "geometry/openings.h"

#include "cpu/host_arrays.h"

#define NONE UINT32_MAX
#define CROWDED (NONE - 1)
#define SMOOTH 0.82        /* the cosine of 35 degrees, beyond which an edge is sharp */
#define FLAT_CAP 0.995     /* the least fraction of a cap's area that is seen along its normal */
#define FLAT_SOLID 0.9     /* that fraction for a named solid */
#define MOST_OBLONG 25.0   /* a cap's greatest perimeter squared over area: that of a rectangle of 4 by 1 */
#define LEAST_CAP_AREA 4.0 /* in cell faces */

/* How triangles adjoin. Edge e belongs to triangle e / 3, and runs from corner e to the next corner of that
 * triangle. */
typedef struct {
  const Triangle *triangles;
  uint32_t count;
  uint32_t *joined;  /* each corner's vertex */
  uint32_t *partner; /* each edge's twin; NONE if it is open; CROWDED if it has several, or is ignored */
} Adjacency;

static uint32_t next_corner(uint32_t edge) { return edge - edge % 3 + (edge + 1) % 3; }
static Vec corner_at(const Adjacency *adj, uint32_t corner) { return adj->triangles[corner / 3].corner[corner % 3]; }
static uint32_t edge_end(const Adjacency *adj, uint32_t edge, bool higher) {
  const uint32_t from = adj->joined[edge], to = adj->joined[next_corner(edge)];
  return higher ? MAX(from, to) : MIN(from, to);
}

static Adjacency adjacency_create(const Triangle *triangles, uint32_t count) {
  Adjacency adj = {triangles, count, NULL, g_new0(uint32_t, 3 * (size_t)count + 3)};
  g_autofree Vec *corners = g_new(Vec, 3 * (size_t)count);
  g_autofree uint32_t *edges = g_new(uint32_t, 3 * (size_t)count), *keys = g_new(uint32_t, 3 * (size_t)count);
  size_t live = 0;
  for (uint32_t edge = 0; edge < 3 * count; edge++) {
    corners[edge] = corner_at(&adj, edge);
    adj.partner[edge] = CROWDED;
    if (triangles[edge / 3].kind != TRIANGLE_IGNORED) edges[live++] = edge;
  }
  adj.joined = weld(corners, 3 * (size_t)count);
  for (int pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < live; i++) keys[i] = edge_end(&adj, edges[i], pass);
    host_sort(keys, edges, live);
  }
  for (size_t first = 0, end; first < live; first = end) {
    for (end = first + 1; end < live && keys[end] == keys[first] &&
                          edge_end(&adj, edges[end], false) == edge_end(&adj, edges[first], false);)
      end++;
    if (end - first == 1) adj.partner[edges[first]] = NONE;
    for (size_t k = 0; k < 2 && end - first == 2; k++) adj.partner[edges[first + k]] = edges[first + 1 - k];
  }
  return adj;
}

static void adjacency_free(Adjacency *adj) {
  g_free(adj->joined);
  g_free(adj->partner);
}

/* Returns the open edge that starts where `edge` ends, or NONE. It is found by turning about that vertex. */
static uint32_t next_open_edge(const Adjacency *adj, uint32_t edge) {
  uint32_t next = next_corner(edge);
  for (uint32_t turns = 0; adj->partner[next] < CROWDED && turns < adj->count; turns++)
    next = next_corner(adj->partner[next]);
  return adj->partner[next] == NONE && adj->joined[next] == adj->joined[next_corner(edge)] ? next : NONE;
}

/* Closes a loop of open edges with triangles that meet at the loop's centroid. */
static void add_fan(Stl *stl, const Adjacency *adj, const GArray *loop) {
  Vec middle = vec(0, 0, 0);
  double length = 0;
  for (guint i = 0; i < loop->len; i++) {
    const uint32_t edge = g_array_index(loop, uint32_t, i);
    const Vec from = corner_at(adj, edge), to = corner_at(adj, next_corner(edge));
    middle = vec_along(middle, vec_add(from, to), vec_length(vec_sub(to, from)) / 2);
    length += vec_length(vec_sub(to, from));
  }
  for (guint i = 0; i < loop->len; i++) {
    const uint32_t edge = g_array_index(loop, uint32_t, i), solid = adj->triangles[edge / 3].solid;
    const Vec corners[] = {corner_at(adj, next_corner(edge)), corner_at(adj, edge), vec_scale(middle, 1 / length)};
    g_array_append_vals(stl->corners, corners, 3);
    g_array_append_val(stl->solid_of, solid);
  }
}

GArray *openings_close_holes(Stl *stl, MeshFaults *found) {
  const uint32_t count = stl->solid_of->len;
  g_autofree Triangle *triangles = NULL;
  *found = mesh_find_shells(stl, &triangles);
  GArray *fans = g_array_new(false, false, sizeof(uint32_t));
  g_array_append_val(fans, count);
  if (!found->open_edges) return fans;
  Adjacency adj = adjacency_create(triangles, count);
  g_autofree bool *taken = g_new0(bool, 3 * (size_t)count);
  g_autoptr(GArray) loop = g_array_new(false, false, sizeof(uint32_t));
  for (uint32_t first = 0; first < 3 * count; first++) {
    if (adj.partner[first] != NONE || taken[first]) continue;
    uint32_t edge = first;
    for (g_array_set_size(loop, 0); edge != NONE && !taken[edge]; edge = next_open_edge(&adj, edge)) {
      taken[edge] = true;
      g_array_append_val(loop, edge);
    }
    if (edge != first) continue;
    add_fan(stl, &adj, loop);
    g_array_append_val(fans, stl->solid_of->len);
  }
  adjacency_free(&adj);
  return fans;
}

/* Makes an opening from its rim, which it takes over. The rim gives the same area and centre as any flat surface within
 * it. */
static Opening opening_within(GArray *rim, OpeningKind kind) {
  const Vec *ends = (const Vec *)(void *)rim->data;
  Vec area = vec(0, 0, 0), moment = area;
  for (guint i = 0; i < rim->len; i += 2)
    area = vec_add(area, triangle_area(&(Triangle){{ends[0], ends[i], ends[i + 1]}}));
  Opening opening = {kind, .area = vec_length(area), .rim = rim};
  if (opening.area == 0) return opening;
  opening.normal = vec_unit(area);
  double height = 0;
  for (guint i = 0; i < rim->len; i += 2) {
    const Triangle part = {{ends[0], ends[i], ends[i + 1]}};
    moment = vec_along(moment, triangle_centre(&part), vec_dot(triangle_area(&part), opening.normal) / opening.area);
    height += vec_dot(ends[i], opening.normal) * 2 / rim->len;
  }
  opening.centre = vec_along(moment, opening.normal, height - vec_dot(moment, opening.normal));
  return opening;
}

static void opening_clear(void *opening) { g_array_unref(((Opening *)opening)->rim); }

static GArray *openings_create(void) {
  GArray *openings = g_array_new(false, false, sizeof(Opening));
  g_array_set_clear_func(openings, opening_clear);
  return openings;
}

/* Adds a set of triangles as an opening, if it qualifies as one of this kind, and returns whether it did. The `members`
 * all have the same number in `part`. */
static bool try_opening(GArray *openings, Mesh *mesh, const Adjacency *adj, const uint32_t *part,
                        const uint32_t *members, size_t count, OpeningKind kind) {
  GArray *rim = g_array_new(false, false, sizeof(Vec));
  double area = 0, length = 0;
  for (size_t i = 0; i < count; i++) {
    if (mesh->triangles[members[i]].kind != TRIANGLE_IGNORED)
      area += vec_length(triangle_area(&mesh->triangles[members[i]]));
    for (uint32_t edge = 3 * members[i]; edge < 3 * members[i] + 3; edge++) {
      if (adj->partner[edge] >= CROWDED || part[adj->partner[edge] / 3] == part[members[i]]) continue;
      const Vec ends[] = {corner_at(adj, edge), corner_at(adj, next_corner(edge))};
      g_array_append_vals(rim, ends, 2);
      length += vec_length(vec_sub(ends[1], ends[0]));
    }
  }
  Opening opening = opening_within(rim, kind);
  opening.solid = mesh->triangles[members[0]].solid;
  bool qualifies;
  if (kind == OPENING_END)
    qualifies = opening.area >= 1;
  else if (kind == OPENING_SOLID)
    qualifies = opening.area > FLAT_SOLID * area;
  else
    qualifies = opening.area > MAX(FLAT_CAP * area, LEAST_CAP_AREA) && length * length < MOST_OBLONG * area;
  if (openings->len == MAX_OPENINGS || !qualifies) {
    g_array_unref(rim);
    return false;
  }
  g_array_append_val(openings, opening);
  for (size_t i = 0; i < count; i++) mesh->triangles[members[i]].opening = (uint8_t)openings->len;
  return true;
}

/* Returns the triangle's unit normal. A sliver's normal is rounding noise, so it takes `other`, its neighbour's. */
static Vec normal_or(const Triangle *t, Vec other) {
  const Bounds bounds = triangle_bounds(t);
  const Vec area = triangle_area(t), span = vec_sub(bounds.high, bounds.low);
  return vec_length(area) > 1e-4 * vec_dot(span, span) ? vec_unit(area) : other;
}

/* Splits the surface along its sharp edges, and adds each piece that is a cap as an opening. */
static void find_caps(GArray *openings, Mesh *mesh, const Adjacency *adj) {
  g_autofree uint32_t *part = g_new0(uint32_t, mesh->count), *members = g_new0(uint32_t, mesh->count);
  g_autofree Vec *normals = g_new(Vec, mesh->count);
  for (uint32_t seed = 0; seed < mesh->count; seed++) {
    if (part[seed] || mesh->triangles[seed].opening) continue;
    normals[0] = normal_or(&mesh->triangles[seed], vec(0, 0, 0));
    if (vec_length(normals[0]) == 0) continue;
    members[0] = seed;
    part[seed] = seed + 1;
    size_t count = 1;
    for (size_t i = 0; i < count; i++)
      for (uint32_t edge = 3 * members[i]; edge < 3 * members[i] + 3; edge++) {
        const uint32_t next = adj->partner[edge] / 3;
        if (adj->partner[edge] >= CROWDED || part[next] || mesh->triangles[next].opening) continue;
        const Vec normal = normal_or(&mesh->triangles[next], normals[i]);
        if (vec_dot(normal, normals[i]) < SMOOTH) continue;
        normals[count] = normal;
        members[count++] = next;
        part[next] = seed + 1;
      }
    try_opening(openings, mesh, adj, part, members, count, OPENING_CAP);
  }
}

GArray *openings_of_mesh(Mesh *mesh, const GArray *fans, const GPtrArray *solid_names, guint *closed_holes) {
  GArray *openings = openings_create();
  const uint32_t *fan_start = (const uint32_t *)(void *)fans->data, count = mesh->count, solids = solid_names->len + 1;
  Adjacency adj = adjacency_create(mesh->triangles, count);
  g_autofree uint32_t *part = g_new(uint32_t, count), *of_index = g_new(uint32_t, count),
                      *keys = g_new(uint32_t, count), *order = host_sequence(count);
  /* Each solid of the file is one part, and so is each fan. The fans are numbered from `solids` on. */
  for (guint fan = 0; fan + 1 < fans->len; fan++)
    for (uint32_t index = fan_start[fan]; index < fan_start[fan + 1]; index++) of_index[index] = solids + fan;
  for (uint32_t t = 0; t < count; t++) {
    const Triangle *triangle = &mesh->triangles[t];
    part[t] = triangle->index < fan_start[0] ? triangle->solid : of_index[triangle->index];
    keys[t] = part[t];
  }
  host_sort(keys, order, count);
  bool has_named = false;
  for (uint32_t first = 0, end; first < count; first = end) {
    for (end = first + 1; end < count && keys[end] == keys[first];) end++;
    if (keys[first] >= solids)
      *closed_holes += !try_opening(openings, mesh, &adj, part, order + first, end - first, OPENING_END);
    else if (solid_names->len > 1 && !strcasestr(solid_names->pdata[keys[first]], "wall"))
      has_named |= try_opening(openings, mesh, &adj, part, order + first, end - first, OPENING_SOLID);
  }
  if (!has_named) find_caps(openings, mesh, &adj);
  adjacency_free(&adj);
  return openings;
}

/* Adds as an opening the polygon with corners at middle + u cos(angle) + v sin(angle), in the body's own coordinates.
 * Its normal is u x v. */
static void add_polygon(GArray *openings, const Body *body, const Units *units, Vec middle, Vec u, Vec v, int corners,
                        OpeningKind kind) {
  GArray *rim = g_array_new(false, false, sizeof(Vec));
  for (int i = 0; i < 2 * corners; i++) {
    const int corner = (i + 1) / 2 % corners;
    const double angle = 2 * G_PI * (corner + 0.5) / corners;
    const Vec point = body_to_lattice(body, units, vec_along(vec_along(middle, u, cos(angle)), v, sin(angle)));
    g_array_append_val(rim, point);
  }
  const Opening opening = opening_within(rim, kind);
  g_array_append_val(openings, opening);
}

GArray *openings_of_shape(const Body *body, const Units *units) {
  GArray *openings = openings_create();
  for (int end = -1; end <= 1 && body->shape == SHAPE_CYLINDER && body->length > 0 && units->dimensions == 3;
       end += 2) {
    const bool along_x = fabs(body->axis.at[0]) > 0.5;
    const Vec u = vec_scale(vec_unit(vec_cross(vec(!along_x, along_x, 0), body->axis)), body->radius);
    add_polygon(openings, body, units, vec_along(body->center, body->axis, end * body->length / 2), u,
                vec_scale(vec_cross(body->axis, u), end), 360, OPENING_CAP);
  }
  Vec half[3] = {0};
  for (int a = 0; a < 3; a++)
    half[a].at[a] =
        (a < units->dimensions ? body->max.at[a] - body->min.at[a] : units->spacing / body->scale.at[a]) / 2;
  for (int face = 0; face < 2 * units->dimensions && body->shape == SHAPE_BOX; face++) {
    const int axis = face / 2, side = face % 2 ? 1 : -1;
    add_polygon(openings, body, units, vec_along(vec_scale(vec_add(body->min, body->max), 0.5), half[axis], side),
                vec_scale(half[(axis + 1) % 3], G_SQRT2), vec_scale(half[(axis + 2) % 3], side * G_SQRT2), 4,
                OPENING_FACE);
  }
  return openings;
}
