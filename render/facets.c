#include "render/facets.h"

#include "base/portable.h"
#include "geometry/topology/shells.h"

#define SMOOTH_BEND 0.85 /* the cosine of the sharpest edge that is shaded as a curve */
enum { MOST_FAN = 64, MOST_POLYGON = 12 };

Facets facets_create(void) {
  return (Facets){g_array_new(false, false, sizeof(Vertex)), g_array_new(false, false, sizeof(uint32_t))};
}

void facets_free(Facets *facets) {
  g_clear_pointer(&facets->vertices, g_array_unref);
  g_clear_pointer(&facets->corners, g_array_unref);
}

Facets facets_share(const Facets *facets) {
  return (Facets){g_array_ref(facets->vertices), g_array_ref(facets->corners)};
}

Vec facets_area(const Facets *facets, size_t triangle) {
  Triangle t;
  for (int k = 0; k < 3; k++) t.corner[k] = vertex_point(facets_corner(facets, triangle, k));
  return triangle_area(&t);
}

double facets_total_area(const Facets *facets) {
  double area = 0;
  for (size_t t = 0; t < facets_count(facets); t++) area += vec_length(facets_area(facets, t));
  return area;
}

Bounds facets_bounds(const Facets *facets) {
  Bounds bounds = bounds_empty();
  for (guint i = 0; i < facets->vertices->len; i++)
    bounds_include(&bounds, vertex_point(&g_array_index(facets->vertices, Vertex, i)));
  return bounds;
}

uint32_t facets_add_vertex(Facets *facets, Vec point, Vec normal) {
  normal = vec_length(normal) > 0 ? vec_unit(normal) : vec(0, 0, 1);
  const Vertex vertex = {{(float)point.at[0], (float)point.at[1], (float)point.at[2]},
                         {(float)normal.at[0], (float)normal.at[1], (float)normal.at[2]}};
  g_array_append_val(facets->vertices, vertex);
  return facets->vertices->len - 1;
}

void facets_add_quad(Facets *facets, const uint32_t quad[4]) {
  const uint32_t corners[] = {quad[0], quad[1], quad[2], quad[0], quad[2], quad[3]};
  g_array_append_vals(facets->corners, corners, 6);
}

Facets facets_join(Facets *parts, size_t count) {
  g_autofree guint(*before)[2] = g_malloc0_n(count + 1, sizeof *before);
  for (size_t i = 0; i < count; i++) {
    before[i + 1][0] = before[i][0] + (parts[i].vertices ? parts[i].vertices->len : 0);
    before[i + 1][1] = before[i][1] + (parts[i].vertices ? parts[i].corners->len : 0);
  }
  const Facets all = facets_create();
  g_array_set_size(all.vertices, before[count][0]);
  g_array_set_size(all.corners, before[count][1]);
#pragma omp parallel for schedule(dynamic, 4)
  for (size_t i = 0; i < count; i++) {
    for (guint k = 0; k < before[i + 1][0] - before[i][0]; k++)
      g_array_index(all.vertices, Vertex, before[i][0] + k) = g_array_index(parts[i].vertices, Vertex, k);
    for (guint k = 0; k < before[i + 1][1] - before[i][1]; k++)
      g_array_index(all.corners, uint32_t, before[i][1] + k) =
          before[i][0] + g_array_index(parts[i].corners, uint32_t, k);
    facets_free(&parts[i]);
  }
  return all;
}

void facets_add_rectangle(Facets *facets, Bounds box, int axis, double at, int sign) {
  const int u = (axis + (sign > 0 ? 1 : 2)) % 3, v = 3 - axis - u;
  Vec point, normal = vec(0, 0, 0);
  uint32_t quad[4];
  normal.at[axis] = sign;
  for (int k = 0; k < 4; k++) {
    point.at[axis] = at;
    point.at[u] = (k == 1 || k == 2 ? box.high : box.low).at[u];
    point.at[v] = (k >= 2 ? box.high : box.low).at[v];
    quad[k] = facets_add_vertex(facets, point, normal);
  }
  facets_add_quad(facets, quad);
}

/* Each ring takes its first direction from the ring before, so the tube does not twist. */
void facets_add_tube(Facets *facets, const Vec *points, size_t count, double radius, int sides) {
  Vec across = vec_unit(vec(0.31, 0.53, 0.79));
  const uint32_t ring = (uint32_t)sides;
  for (size_t i = 0; i < count; i++) {
    const Vec chord = vec_sub(points[MIN(i + 1, count - 1)], points[i ? i - 1 : 0]);
    const Vec along = vec_length(chord) > 0 ? vec_unit(chord) : vec(1, 0, 0),
              other = vec_unit(vec_cross(along, across));
    across = vec_cross(other, along);
    const uint32_t first = facets->vertices->len;
    for (uint32_t k = 0; k < ring; k++) {
      const double turn = 2 * G_PI * k / sides;
      const Vec normal = vec_along(vec_scale(across, cos(turn)), other, sin(turn));
      facets_add_vertex(facets, vec_along(points[i], normal, radius), normal);
      const uint32_t next = first + (k + 1) % ring;
      if (i) facets_add_quad(facets, (uint32_t[]){first + k - ring, next - ring, next, first + k});
    }
  }
}

void facets_add_outline(Facets *facets, Bounds box, double radius) {
  for (int edge = 0; edge < 12; edge++) {
    const int axis = edge / 4;
    Vec ends[2] = {box.low, box.low};
    for (int k = 0; k < 2; k++)
      if (edge >> k & 1)
        ends[0].at[(axis + 1 + k) % 3] = ends[1].at[(axis + 1 + k) % 3] = box.high.at[(axis + 1 + k) % 3];
    ends[1].at[axis] = box.high.at[axis];
    facets_add_tube(facets, ends, 2, radius, 6);
  }
}

/* A corner's normal is the mean of those of the triangles that meet there and face nearly its own way. */
void facets_add_surface(Facets *facets, Vec *corners, size_t count) {
  if (!count) return;
  g_autofree uint32_t *joined = weld(corners, count), *next = g_new(uint32_t, count), *last = g_new0(uint32_t, count);
  g_autofree Vec *normals = g_new(Vec, count / 3);
  for (size_t i = 0; i < count; i += 3) {
    const Vec area = triangle_area(&(Triangle){{corners[i], corners[i + 1], corners[i + 2]}});
    normals[i / 3] = vec_length(area) > 0 ? vec_unit(area) : area;
  }
  for (uint32_t i = 0; i < count; i++) { /* a list of the corners at each point, by index plus one */
    next[i] = last[joined[i]];
    last[joined[i]] = i + 1;
  }
  for (size_t i = 0; i < count; i++) {
    Vec sum = vec_scale(normals[i / 3], 1e-3);
    for (uint32_t other = last[joined[i]], seen = 0; other && seen < MOST_FAN; other = next[other - 1], seen++)
      if (vec_dot(normals[(other - 1) / 3], normals[i / 3]) > SMOOTH_BEND) sum = vec_add(sum, normals[(other - 1) / 3]);
    const uint32_t vertex = facets_add_vertex(facets, corners[i], sum);
    g_array_append_val(facets->corners, vertex);
  }
}

typedef struct {
  Vec at[MOST_POLYGON], normal[MOST_POLYGON];
  int count;
} Polygon;

/* Returns the part of a convex polygon on one side of a plane (Sutherland and Hodgman 1974). */
static Polygon clipped(const Polygon *whole, int axis, double plane, int side) {
  Polygon part;
  part.count = 0;
  for (int i = 0; i < whole->count && part.count + 2 <= MOST_POLYGON; i++) {
    const int j = (i + 1) % whole->count;
    const double here = side * (whole->at[i].at[axis] - plane), there = side * (whole->at[j].at[axis] - plane);
    for (int crosses = 0; crosses < 2; crosses++) {
      if (crosses ? here * there >= 0 : here < 0) continue;
      const double share = crosses ? here / (here - there) : 0;
      part.at[part.count] = vec_along(whole->at[i], vec_sub(whole->at[j], whole->at[i]), share);
      part.normal[part.count++] = vec_along(whole->normal[i], vec_sub(whole->normal[j], whole->normal[i]), share);
    }
  }
  return part;
}

static void dice(Facets *out, const Polygon *polygon, Bounds box, double spacing, int axis) {
  if (polygon->count < 3) return;
  if (axis == 3) {
    const uint32_t first = out->vertices->len;
    for (uint32_t k = 0; k < (uint32_t)polygon->count; k++) {
      facets_add_vertex(out, polygon->at[k], polygon->normal[k]);
      if (k >= 2) g_array_append_vals(out->corners, (uint32_t[]){first, first + k - 1, first + k}, 3);
    }
    return;
  }
  Bounds own = bounds_empty();
  for (int k = 0; k < polygon->count; k++) bounds_include(&own, polygon->at[k]);
  const double low = box.low.at[axis], high = MIN(own.high.at[axis], box.high.at[axis]);
  const int first = (int)floor((CLAMP(own.low.at[axis], low, box.high.at[axis]) - low) / spacing);
  for (int slab = first; slab == first || low + slab * spacing < high; slab++) {
    const Polygon above = clipped(polygon, axis, low + slab * spacing - (slab == first) * 1e-6 * spacing, 1);
    const Polygon within = clipped(&above, axis, MIN(low + (slab + 1) * spacing, box.high.at[axis]), -1);
    dice(out, &within, box, spacing, axis + 1);
  }
}

Facets facets_diced(const Facets *facets, Bounds box, double spacing) {
  enum { PARTS = 256 };
  Facets parts[PARTS];
#pragma omp parallel for schedule(dynamic)
  for (size_t part = 0; part < PARTS; part++) {
    parts[part] = facets_create();
    for (size_t t = facets_count(facets) * part / PARTS; t < facets_count(facets) * (part + 1) / PARTS; t++) {
      Polygon polygon = {.count = 3};
      for (int k = 0; k < 3; k++) {
        polygon.at[k] = vertex_point(facets_corner(facets, t, k));
        polygon.normal[k] = vertex_normal(facets_corner(facets, t, k));
      }
      dice(&parts[part], &polygon, box, spacing, 0);
    }
  }
  return facets_join(parts, PARTS);
}

/* Returns the number of the set that a key belongs to. A new key gets the next number. */
static uint32_t number_of(GHashTable *numbers, uint64_t key) {
  void *hashed = GSIZE_TO_POINTER(mix_bits(key));
  const uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, hashed));
  if (!found) g_hash_table_insert(numbers, hashed, GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
  return (found ? found : g_hash_table_size(numbers)) - 1;
}

static int facing_of(Vec normal) {
  int axis = fabs(normal.at[1]) > fabs(normal.at[0]);
  if (fabs(normal.at[2]) > fabs(normal.at[axis])) axis = 2;
  return 2 * axis + (normal.at[axis] > 0);
}

/* The vertices in a cell all move to their mean. Those that face different ways keep their own normals. */
Facets facets_merged(const Facets *facets, Bounds box, double spacing) {
  const guint count = facets->vertices->len;
  g_autoptr(GHashTable) cells = g_hash_table_new(NULL, NULL), kept = g_hash_table_new(NULL, NULL);
  g_autofree uint32_t *cell = g_new(uint32_t, count + 1), *members = g_new0(uint32_t, count + 1);
  g_autofree Vec *sums = g_new0(Vec, count + 1);
  for (guint i = 0; i < count; i++) {
    const Vec point = vertex_point(&g_array_index(facets->vertices, Vertex, i));
    uint64_t key = 0;
    for (int a = 0; a < 3; a++)
      key = key << 21 | (uint64_t)CLAMP((point.at[a] - box.low.at[a]) / spacing + 0.5, 0, 2e6);
    cell[i] = number_of(cells, key);
    sums[cell[i]] = vec_add(sums[cell[i]], point);
    members[cell[i]]++;
  }
  Facets merged = facets_create();
  for (size_t t = 0; t < facets_count(facets); t++) {
    const uint32_t *of = &g_array_index(facets->corners, uint32_t, 3 * t);
    if (cell[of[0]] == cell[of[1]] || cell[of[1]] == cell[of[2]] || cell[of[0]] == cell[of[2]]) continue;
    for (int k = 0; k < 3; k++) {
      const Vec normal = vertex_normal(facets_corner(facets, t, k));
      const uint32_t own = cell[of[k]], vertex = number_of(kept, (uint64_t)own * 6 + (uint64_t)facing_of(normal));
      if (vertex == merged.vertices->len) facets_add_vertex(&merged, vec_scale(sums[own], 1.0 / members[own]), normal);
      g_array_append_val(merged.corners, vertex);
    }
  }
  return merged;
}
