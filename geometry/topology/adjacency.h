/* Finds which triangles of a surface share an edge. */
#pragma once
#include "geometry/triangle.h"

#define NO_EDGE UINT32_MAX
#define CROWDED_EDGE (NO_EDGE - 1)

/* How triangles adjoin. Edge e belongs to triangle e / 3, and runs from corner e to the next corner of that
 * triangle. */
typedef struct {
  const Triangle *triangles;
  uint32_t count;
  uint32_t *joined;  /* each corner's vertex */
  uint32_t *partner; /* each edge's twin; NO_EDGE if it is open; CROWDED_EDGE if it has several, or is ignored */
} Adjacency;

static inline uint32_t next_corner(uint32_t edge) { return edge - edge % 3 + (edge + 1) % 3; }
static inline Vec corner_at(const Adjacency *adj, uint32_t corner) {
  return adj->triangles[corner / 3].corner[corner % 3];
}

/* The triangles must outlive the result. */
Adjacency adjacency_create(const Triangle *triangles, uint32_t count);
void adjacency_free(Adjacency *adj);

/* Returns the open edge that starts where `edge` ends, or NO_EDGE. It is found by turning about that vertex. */
uint32_t next_open_edge(const Adjacency *adj, uint32_t edge);

/* Returns the triangle's unit normal. A sliver's normal is rounding noise, so it takes `other`, its neighbour's. */
static inline Vec normal_or(const Triangle *t, Vec other) {
  const Bounds bounds = triangle_bounds(t);
  const Vec area = triangle_area(t), span = vec_sub(bounds.high, bounds.low);
  return vec_length(area) > 1e-4 * vec_dot(span, span) ? vec_unit(area) : other;
}
