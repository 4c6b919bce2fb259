/* Floods the space between triangles from a point. Space is an octree of voxels, whose centres are the integers. A
 * voxel that a triangle touches stops the flood, so no wall is too thin, and cracks between parts that touch are
 * closed. */
#pragma once
#include "geometry/bvh.h"

#define OPEN_GAP 3 /* in voxels: the flood passes a gap this wide at any angle */

typedef enum { CUBE_TOUCHED, CUBE_DRY, CUBE_WET } CubeState;

/* A node of the octree. */
typedef struct {
  int low[3], size; /* its lowest voxel, and its number of voxels along each axis */
  uint32_t node;
} Cube;

typedef struct {
  GArray *nodes; /* uint32_t: a leaf's CubeState, or else the index of the first of eight children */
  Cube root;
  Bounds walls; /* the bounds of the triangles */
} Flood;

/* Returns a dry octree round the mesh, for flood_free. */
Flood flood_create(const Mesh *mesh);
void flood_free(Flood *flood);

/* Wets all leaves that are connected to `start`. If the flood escapes from the walls it stops, and returns a way out:
 * points (Vec) from the start onwards, which the caller frees. Otherwise it returns NULL. */
GArray *flood_from(Flood *flood, Cube start);

/* Calls `visit` for each leaf that no triangle touches and that reaches into a box, until it returns true. Returns
 * whether it did. */
bool flood_visit(const Flood *flood, Bounds box, bool (*visit)(Cube cube, void *context), void *context);

static inline bool flood_is_wet(const Flood *flood, Cube leaf) {
  return g_array_index(flood->nodes, uint32_t, leaf.node) == CUBE_WET;
}

static inline Bounds cube_bounds(Cube cube) {
  const Vec low = vec_sub(vec_of_ints(cube.low), vec(0.5, 0.5, 0.5));
  return (Bounds){low, vec_add(low, vec(cube.size, cube.size, cube.size))};
}

static inline Vec cube_centre(Cube cube) {
  return vec_along(vec_of_ints(cube.low), vec(1, 1, 1), (cube.size - 1) / 2.0);
}
