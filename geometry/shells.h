/* From a heap of triangles to shells, each wound one way. */
#pragma once
#include <stddef.h>

#include "geometry/triangle.h"

typedef struct {
  size_t shells, open_shells;
  size_t open_edges;    /* of one triangle alone */
  size_t crowded_edges; /* of more than two */
  size_t miswound_edges, duplicates, degenerate;
} MeshFaults;

/* Moves together the points that agree to a millionth of their diagonal. Returns a new array that has, for each, the
 * one that stands for it. */
uint32_t *weld(Vec *points, size_t count);

/* Sets each triangle's shell and kind, from the welded corners. Closed shells come to face outwards, and open ones
 * either way. */
MeshFaults shells_find(Triangle *triangles, uint32_t count, const uint32_t *joined);
