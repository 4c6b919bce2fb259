/* Which cells of a row along x lie inside a mesh. Parts may overlap, and cavities are outside. */
#pragma once
#include "geometry/bvh.h"

/* For the cells at x[i] in the row through `row`, sets inside[i] to 0, or to 1 more than the solid that holds it. The
 * answer for a cell does not depend on which others are asked about. */
void mesh_interior(const Mesh *mesh, int dimensions, Vec row, const int *x, int count, uint16_t *inside);
