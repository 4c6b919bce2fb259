/* Triangles to draw, with a normal at each vertex. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

typedef struct {
  float at[3], normal[3];
} Vertex;

typedef struct {
  GArray *vertices; /* Vertex */
  GArray *corners;  /* uint32_t: three vertices for each triangle */
} Facets;

Facets facets_create(void);
void facets_free(Facets *facets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facets, facets_free)
/* Returns the same arrays, which then need one more facets_free. */
Facets facets_share(const Facets *facets);

static inline size_t facets_count(const Facets *facets) { return facets->corners->len / 3; }
static inline const Vertex *facets_corner(const Facets *facets, size_t triangle, int k) {
  return &g_array_index(facets->vertices, Vertex, g_array_index(facets->corners, uint32_t, 3 * triangle + (size_t)k));
}
static inline Vec vertex_point(const Vertex *v) { return vec(v->at[0], v->at[1], v->at[2]); }
static inline Vec vertex_normal(const Vertex *v) { return vec(v->normal[0], v->normal[1], v->normal[2]); }
/* Returns a triangle's unit normal times its area. */
Vec facets_area(const Facets *facets, size_t triangle);
double facets_total_area(const Facets *facets);
Bounds facets_bounds(const Facets *facets);

/* Returns the new vertex's index. The normal may have any length. */
uint32_t facets_add_vertex(Facets *facets, Vec point, Vec normal);
/* Adds two triangles, for four vertices in their order round the quadrilateral. */
void facets_add_quad(Facets *facets, const uint32_t quad[4]);
/* Joins `count` parts in their order, and frees them. A part without arrays is skipped. */
Facets facets_join(Facets *parts, size_t count);

/* Adds the side of a box that lies at `at` along an axis, with its normal along `sign` times that axis. */
void facets_add_rectangle(Facets *facets, Bounds box, int axis, double at, int sign);
/* Adds a tube round a line through at least two points. */
void facets_add_tube(Facets *facets, const Vec *points, size_t count, double radius, int sides);
/* Adds a tube for each edge of a box. */
void facets_add_outline(Facets *facets, Bounds box, double radius);
/* Adds triangles of three corners each, whose normals are smooth except across sharp edges. It may move corners that
 * nearly coincide onto each other. */
void facets_add_surface(Facets *facets, Vec *corners, size_t count);

/* Returns the parts of the triangles within a box, cut along the planes of a grid of this spacing. */
Facets facets_diced(const Facets *facets, Bounds box, double spacing);
/* Returns fewer triangles, by merging the vertices in each cell of such a grid (Rossignac and Borrel 1993). */
Facets facets_merged(const Facets *facets, Bounds box, double spacing);
