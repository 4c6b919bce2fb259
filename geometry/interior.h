/* Finds which cells of a row along x lie inside a mesh. Parts may overlap, and cavities count as outside. */
#pragma once
#include "geometry/bvh.h"

/* Tests the cells at x[i] in the row through the point `row`. Sets inside[i] to 0 outside, or else to 1 plus the index
 * of the STL solid that holds the cell. The answer for a cell does not depend on which others are asked about. */
void mesh_interior(const Mesh *mesh, int dimensions, Vec row, const int *x, int count, uint16_t *inside);
