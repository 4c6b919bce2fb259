/* Groups loose triangles into shells, which are the connected pieces of a surface, and winds each shell one way. */
#pragma once
#include <stddef.h>

#include "geometry/triangle.h"

typedef struct {
  size_t shells, open_shells;
  size_t open_edges;             /* edges that belong to one triangle alone */
  size_t crowded_edges;          /* edges that belong to more than two */
  size_t miswound_edges;         /* edges between two triangles that are wound against each other */
  size_t duplicates, degenerate; /* triangles that repeat another; triangles with no area */
} MeshFaults;

/* Merges the points that agree to a millionth of the diagonal of their bounding box, and moves them together. Returns
 * the index of each point's representative. The caller frees the array. */
uint32_t *weld(Vec *points, size_t count);

/* Sets each triangle's shell and kind. `joined` is what `weld` returned for the corners. Afterwards closed shells face
 * outwards, while open ones may face either way. */
MeshFaults shells_find(Triangle *triangles, uint32_t count, const uint32_t *joined);
