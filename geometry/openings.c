#include "geometry/openings.h"

#include "cpu/host_arrays.h"
#include "geometry/topology/adjacency.h"

#define SMOOTH 0.82        /* the cosine of 35 degrees, beyond which an edge is sharp */
#define FLAT_CAP 0.995     /* the least fraction of a cap's area that is seen along its normal */
#define FLAT_SOLID 0.9     /* that fraction for a named solid */
#define MOST_OBLONG 25.0   /* a cap's greatest perimeter squared over area: that of a rectangle of 4 by 1 */
#define LEAST_CAP_AREA 4.0 /* in cell faces */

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
    if (adj.partner[first] != NO_EDGE || taken[first]) continue;
    uint32_t edge = first;
    for (g_array_set_size(loop, 0); edge != NO_EDGE && !taken[edge]; edge = next_open_edge(&adj, edge)) {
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

/* The rim gives the same area and centre as any flat surface within it. */
Opening opening_within(GArray *rim, OpeningKind kind) {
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

GArray *openings_create(void) {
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
      if (adj->partner[edge] >= CROWDED_EDGE || part[adj->partner[edge] / 3] == part[members[i]]) continue;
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
        if (adj->partner[edge] >= CROWDED_EDGE || part[next] || mesh->triangles[next].opening) continue;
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
