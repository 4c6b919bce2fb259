/* A triangle surface, sorted into a bounding-volume hierarchy. */
#pragma once
#include "io/stl.h"

enum { OPEN_SHELL = 0 };

typedef struct {
  Vec corner[3];
  uint32_t shell; /* triangles joined by edges share one; all shells with holes are OPEN_SHELL */
  uint32_t solid; /* of the STL */
} Triangle;

typedef struct {
  Triangle *triangles;
  uint32_t count;
  size_t open_edges;
  Bounds *tree; /* node n has children 2n and 2n + 1; node 1 bounds it all */
  uint32_t leaves;
} Mesh;

/* Joins the corners that agree to a millionth of the diagonal, which moves them in the Stl too. */
Mesh *mesh_create(Stl *stl);
void mesh_free(Mesh *mesh);

/* Calls `visit` for each triangle that may reach into the box. */
void mesh_visit(const Mesh *mesh, const Bounds *box, void (*visit)(const Triangle *, void *), void *context);

/* Whether the line start + t * step passes through the triangle, and at what t. `slack` widens it, as a share of its
 * size. */
bool triangle_crossing(const Triangle *triangle, Vec start, Vec step, double slack, double *t);
Bounds triangle_bounds(const Triangle *triangle);
