#include "geometry/mesh.h"

#include "base/union_find.h"
#include "geometry/host_utilities.h"

enum { LEAF_TRIANGLES = 4 };

static uint32_t quantised(double share) { return (uint32_t)(CLAMP(share, 0, 1) * 4294967295.0); }

/* For each corner, the first that it is joined to. Near corners are near in their order along any line; a skew one
 * keeps flat faces from piling up in one place. */
static uint32_t *weld(Vec *corners, size_t count, Bounds bounds) {
  const Vec skew = vec_unit(vec(1, G_SQRT2, G_E));
  const double diagonal = vec_length(vec_sub(bounds.high, bounds.low)) + G_MINDOUBLE, reach = 1e-6;
  g_autofree uint32_t *keys = g_new(uint32_t, count), *order = host_sequence(count), *kept = g_new(uint32_t, count);
  for (size_t i = 0; i < count; i++) keys[i] = quantised(vec_dot(vec_sub(corners[i], bounds.low), skew) / diagonal);
  host_sort(keys, order, count);
  uint32_t *joined = g_new(uint32_t, count);
  size_t kept_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t corner = order[i];
    joined[corner] = corner;
    for (size_t k = kept_count; k > 0 && joined[corner] == corner && keys[i] - keys[kept[k - 1]] <= quantised(reach);
         k--)
      if (vec_length(vec_sub(corners[corner], corners[order[kept[k - 1]]])) <= reach * diagonal)
        joined[corner] = order[kept[k - 1]];
    if (joined[corner] == corner) kept[kept_count++] = i;
    corners[corner] = corners[joined[corner]];
  }
  return joined;
}

/* Edge e runs from corner e to the next of its triangle. Its ends in rising order name it. */
static uint32_t edge_end(const uint32_t *joined, uint32_t edge, bool higher) {
  const uint32_t a = joined[edge], b = joined[edge - edge % 3 + (edge + 1) % 3];
  return higher ? MAX(a, b) : MIN(a, b);
}

static bool same_edge(const uint32_t *joined, uint32_t a, uint32_t b) {
  return edge_end(joined, a, false) == edge_end(joined, b, false) &&
         edge_end(joined, a, true) == edge_end(joined, b, true);
}

/* A shell is closed if an even number of its triangles meet at each edge. */
static void find_shells(Mesh *mesh, const uint32_t *joined) {
  const size_t count = 3 * (size_t)mesh->count;
  g_autofree uint32_t *edges = host_sequence(count), *keys = g_new(uint32_t, count),
                      *parent = host_sequence(mesh->count);
  for (int pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < count; i++) keys[i] = edge_end(joined, edges[i], pass);
    host_sort(keys, edges, count);
  }
  g_autoptr(GArray) beside_holes = g_array_new(false, false, sizeof(uint32_t));
  for (size_t first = 0, end; first < count; first = end) {
    const uint32_t triangle = edges[first] / 3;
    const bool is_point = edge_end(joined, edges[first], false) == edge_end(joined, edges[first], true);
    for (end = first + 1; end < count && same_edge(joined, edges[first], edges[end]); end++)
      if (!is_point) parent[find_root(parent, edges[end] / 3)] = find_root(parent, triangle);
    if (!is_point && (end - first) % 2) g_array_append_val(beside_holes, triangle);
  }
  mesh->open_edges = beside_holes->len;
  g_autofree bool *open = g_new0(bool, mesh->count);
  for (guint i = 0; i < beside_holes->len; i++)
    open[find_root(parent, g_array_index(beside_holes, uint32_t, i))] = true;
  for (uint32_t t = 0; t < mesh->count; t++)
    mesh->triangles[t].shell = open[find_root(parent, t)] ? OPEN_SHELL : 1 + find_root(parent, t);
}

Bounds triangle_bounds(const Triangle *triangle) {
  Bounds bounds = bounds_empty();
  for (int c = 0; c < 3; c++) bounds_include(&bounds, triangle->corner[c]);
  return bounds;
}

/* Orders a stretch of triangles along its longest side, so that its halves are compact. */
static int compare_along(const void *a, const void *b, void *axis) {
  const Triangle *first = a, *second = b;
  double difference = 0;
  for (int c = 0; c < 3; c++) difference += first->corner[c].at[*(int *)axis] - second->corner[c].at[*(int *)axis];
  return (difference > 0) - (difference < 0);
}

/* Node n at depth d holds the (n - 2^d)-th of 2^d equal shares of the triangles. */
static size_t share_start(const Mesh *mesh, uint32_t node, uint32_t width) {
  return (size_t)mesh->count * (node - width) / width;
}

static void build_node(Mesh *mesh, uint32_t node, uint32_t width, int sorted_axis) {
  const size_t first = share_start(mesh, node, width), end = share_start(mesh, node + 1, width);
  Bounds *bounds = &mesh->tree[node];
  *bounds = bounds_empty();
  for (size_t t = first; t < end; t++)
    for (int c = 0; c < 3; c++) bounds_include(bounds, mesh->triangles[t].corner[c]);
  if (width == mesh->leaves) return;
  const Vec extent = vec_sub(bounds->high, bounds->low);
  int axis = extent.at[1] > extent.at[0];
  if (extent.at[2] > extent.at[axis]) axis = 2;
  if (axis != sorted_axis)
    g_qsort_with_data(mesh->triangles + first, (gint)(end - first), sizeof(Triangle), compare_along, &axis);
#pragma omp task if (end - first > 10000)
  build_node(mesh, 2 * node, 2 * width, axis);
  build_node(mesh, 2 * node + 1, 2 * width, axis);
}

Mesh *mesh_create(Stl *stl) {
  Mesh *mesh = g_new0(Mesh, 1);
  Vec *corners = (Vec *)(void *)stl->corners->data;
  g_autofree uint32_t *joined = weld(corners, stl->corners->len, host_bounds(corners, stl->corners->len));
  mesh->count = stl->solid_of->len;
  mesh->triangles = g_new(Triangle, mesh->count);
  for (size_t t = 0; t < mesh->count; t++) {
    memcpy(mesh->triangles[t].corner, corners + 3 * t, 3 * sizeof(Vec));
    mesh->triangles[t].solid = g_array_index(stl->solid_of, uint32_t, t);
  }
  find_shells(mesh, joined);
  for (mesh->leaves = 1; mesh->leaves * LEAF_TRIANGLES < mesh->count;) mesh->leaves *= 2;
  mesh->tree = g_new(Bounds, 2 * (size_t)mesh->leaves);
#pragma omp parallel
#pragma omp single
  build_node(mesh, 1, 1, -1);
  return mesh;
}

void mesh_free(Mesh *mesh) {
  if (!mesh) return;
  g_free(mesh->triangles);
  g_free(mesh->tree);
  g_free(mesh);
}

void mesh_visit(const Mesh *mesh, const Bounds *box, void (*visit)(const Triangle *, void *), void *context) {
  uint32_t pending[64] = {1};
  for (int count = 1; count > 0;) {
    const uint32_t node = pending[--count];
    if (!bounds_overlap(&mesh->tree[node], box)) continue;
    if (node < mesh->leaves) {
      pending[count++] = 2 * node + 1;
      pending[count++] = 2 * node;
      continue;
    }
    for (size_t t = share_start(mesh, node, mesh->leaves); t < share_start(mesh, node + 1, mesh->leaves); t++)
      visit(&mesh->triangles[t], context);
  }
}

/* The line's side of each edge is a triple product of the edge's ends alone, so the two triangles at an edge agree on
 * it to the last bit, and no line slips between them. */
bool triangle_crossing(const Triangle *triangle, Vec start, Vec step, double slack, double *t) {
  Vec to[3];
  double side[3], whole = 0;
  for (int c = 0; c < 3; c++) to[c] = vec_sub(triangle->corner[c], start);
  for (int c = 0; c < 3; c++) whole += side[c] = vec_dot(step, vec_cross(to[(c + 1) % 3], to[(c + 2) % 3]));
  if (whole == 0) return false;
  *t = 0;
  for (int c = 0; c < 3; c++) {
    if (side[c] / whole < -slack) return false;
    *t += side[c] / whole * vec_dot(to[c], step);
  }
  *t /= vec_dot(step, step);
  return true;
}
