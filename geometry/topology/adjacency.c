#include "geometry/topology/adjacency.h"

#include <glib.h>

#include "cpu/host_arrays.h"
#include "geometry/topology/shells.h"

static uint32_t edge_end(const Adjacency *adj, uint32_t edge, bool higher) {
  const uint32_t from = adj->joined[edge], to = adj->joined[next_corner(edge)];
  return higher ? MAX(from, to) : MIN(from, to);
}

Adjacency adjacency_create(const Triangle *triangles, uint32_t count) {
  Adjacency adj = {triangles, count, NULL, g_new0(uint32_t, 3 * (size_t)count + 3)};
  g_autofree Vec *corners = g_new(Vec, 3 * (size_t)count);
  g_autofree uint32_t *edges = g_new(uint32_t, 3 * (size_t)count), *keys = g_new(uint32_t, 3 * (size_t)count);
  size_t live = 0;
  for (uint32_t edge = 0; edge < 3 * count; edge++) {
    corners[edge] = corner_at(&adj, edge);
    adj.partner[edge] = CROWDED_EDGE;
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
    if (end - first == 1) adj.partner[edges[first]] = NO_EDGE;
    for (size_t k = 0; k < 2 && end - first == 2; k++) adj.partner[edges[first + k]] = edges[first + 1 - k];
  }
  return adj;
}

void adjacency_free(Adjacency *adj) {
  g_free(adj->joined);
  g_free(adj->partner);
}

uint32_t next_open_edge(const Adjacency *adj, uint32_t edge) {
  uint32_t next = next_corner(edge);
  for (uint32_t turns = 0; adj->partner[next] < CROWDED_EDGE && turns < adj->count; turns++)
    next = next_corner(adj->partner[next]);
  return adj->partner[next] == NO_EDGE && adj->joined[next] == adj->joined[next_corner(edge)] ? next : NO_EDGE;
}
