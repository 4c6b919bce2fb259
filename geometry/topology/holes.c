#include "geometry/topology/holes.h"

#include "geometry/topology/adjacency.h"
#include "geometry/topology/winding.h"

#define WINDING_SLACK 0.25 /* allows for other holes nearby */
#define FLAT_FAN 0.7       /* the cosine of the 45 degrees by which a triangle may lean from its fan */
#define OFF_FAN 1e-3       /* in cells */

/* A fan across a sharp edge would cut a notch into it, which widens an opening there. */
static bool is_flat(const Triangle *fan, guint count) {
  Vec sum = vec(0, 0, 0);
  for (guint i = 0; i < count; i++) sum = vec_add(sum, triangle_area(&fan[i]));
  for (guint i = 0; i < count; i++)
    if (fabs(vec_dot(normal_or(&fan[i], vec_unit(sum)), vec_unit(sum))) < FLAT_FAN) return false;
  return vec_length(sum) > 0;
}

/* With a fan that closes a hole, the winding number is whole on both sides of it, and not 0 on both. A fan across a
 * bore leaves halves, and one on a plate encloses nothing. */
static bool closes_hole(const Mesh *mesh, const Mesh *fan) {
  bool encloses = false;
  for (const Triangle *t = fan->triangles; t < fan->triangles + fan->count; t++) {
    const Vec normal = normal_or(t, vec(0, 0, 0));
    for (int step = 0; step < 3 && vec_length(normal) > 0; step++)
      for (int side = -1; side <= 1; side += 2) {
        const double share = 0.05 + 0.15 * step;
        const Vec point = vec_along(triangle_point(t, share, share), normal, side * OFF_FAN);
        const double winding = winding_number(mesh, point, 3) + winding_number(fan, point, 3);
        if (fabs(winding - round(winding)) > WINDING_SLACK) return false;
        encloses |= winding > 0.5;
      }
  }
  return encloses;
}

/* Three edges always go round a missing triangle. */
static bool close_loop(Stl *stl, const Mesh *mesh, const Adjacency *adj, const uint32_t *edges, guint count) {
  Vec middle = vec(0, 0, 0);
  for (guint i = 0; i < count; i++) middle = vec_along(middle, corner_at(adj, edges[i]), 1.0 / count);
  g_autofree Triangle *triangles = g_new(Triangle, count);
  for (guint i = 0; i < count; i++)
    triangles[i] = (Triangle){{middle, corner_at(adj, next_corner(edges[i])), corner_at(adj, edges[i])},
                              .solid = adj->triangles[edges[i] / 3].solid,
                              .kind = TRIANGLE_OPEN};
  Mesh *fan = g_memdup2(&(Mesh){.faults.open_shells = 1}, sizeof *fan);
  mesh_add(fan, triangles, count);
  const bool is_hole = count == 3 || (is_flat(triangles, count) && closes_hole(mesh, fan));
  mesh_free(fan);
  for (guint i = 0; i < count && is_hole; i++) {
    g_array_append_vals(stl->corners, triangles[i].corner, 3);
    g_array_append_vals(stl->solid_of, &(uint32_t){triangles[i].solid}, 1);
  }
  return is_hole;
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
