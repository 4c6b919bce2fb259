#include "geometry/topology/holes.h"

#include "geometry/topology/adjacency.h"
#include "geometry/topology/winding.h"

#define WINDING_SLACK 0.3 /* allows for a hole that is not flat, and for other holes nearby */
#define OFF_FAN 1e-3      /* in cells */

/* The winding number is 1/2 across a flat hole. It is 0 or 1 across a bore, and changes sign across a plate. */
static bool spans_hole(const Mesh *mesh, const Triangle *t) {
  const Vec normal = normal_or(t, vec(0, 0, 0));
  for (int step = 0; step < 3; step++) {
    const double share = 0.05 + 0.15 * step;
    for (int side = -1; side <= 1; side += 2) {
      const Vec point = vec_along(triangle_point(t, share, share), normal, side * OFF_FAN);
      if (fabs(winding_number(mesh, point, 3) - 0.5) > WINDING_SLACK) return false;
    }
  }
  return true;
}

static Triangle fan_triangle(const Adjacency *adj, Vec middle, uint32_t edge) {
  return (Triangle){{middle, corner_at(adj, next_corner(edge)), corner_at(adj, edge)}};
}

/* Three edges always go round a missing triangle. */
static bool close_loop(Stl *stl, const Mesh *mesh, const Adjacency *adj, const uint32_t *edges, guint count) {
  Vec middle = vec(0, 0, 0);
  for (guint i = 0; i < count; i++) middle = vec_along(middle, corner_at(adj, edges[i]), 1.0 / count);
  for (guint i = 0; i < count && count != 3; i++) {
    const Triangle t = fan_triangle(adj, middle, edges[i]);
    if (!spans_hole(mesh, &t)) return false;
  }
  for (guint i = 0; i < count; i++) {
    const Triangle t = fan_triangle(adj, middle, edges[i]);
    const uint32_t solid = adj->triangles[edges[i] / 3].solid;
    g_array_append_vals(stl->corners, t.corner, 3);
    g_array_append_val(stl->solid_of, solid);
  }
  return true;
}

/* A loop is cut off whenever the path returns to a vertex, so holes that touch at a corner are closed one by one. */
guint holes_close(Stl *stl, const Mesh *mesh) {
  Adjacency adj = adjacency_create(mesh->triangles, mesh->count);
  g_autofree bool *taken = g_new0(bool, 3 * (size_t)adj.count);
  g_autofree guint *place = g_new0(guint, 3 * (size_t)adj.count); /* where the path last left each vertex */
  g_autoptr(GArray) path = g_array_new(false, false, sizeof(uint32_t));
  guint closed = 0;
  for (uint32_t first = 0; first < 3 * adj.count; first++) {
    if (adj.partner[first] != NO_EDGE) continue;
    g_array_set_size(path, 0);
    for (uint32_t edge = first; edge != NO_EDGE && !taken[edge]; edge = next_open_edge(&adj, edge)) {
      taken[edge] = true;
      place[adj.joined[edge]] = path->len;
      g_array_append_val(path, edge);
      const uint32_t end = adj.joined[next_corner(edge)], *edges = (const uint32_t *)(void *)path->data;
      const guint start = place[end];
      if (start >= path->len || adj.joined[edges[start]] != end) continue;
      closed += close_loop(stl, mesh, &adj, edges + start, path->len - start);
      g_array_set_size(path, start);
    }
  }
  adjacency_free(&adj);
  return closed;
}
