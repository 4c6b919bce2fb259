/* Makes the periodic copies of bodies. What reaches out through a periodic face comes in again through the opposite
 * one. A body that reaches both faces is taken to be drawn for the whole period already, and the faces cut it. */
#pragma once
#include "geometry/mesh.h"
#include "geometry/shape.h"

/* Returns the domain's length in cells along each periodic axis, and 0 along the others. */
Vec periodic_lengths(const Case *c, const Units *units);

/* Returns `periods`, with 0 for each axis along which a body with these bounds is not repeated. */
Vec periodic_wrapping(Bounds bounds, Vec periods);
/* Like periodic_wrapping, but a sphere or a cylinder that is wider than the period is repeated, and overlaps its
 * copies. */
Vec periodic_wrapping_of_shape(const Shape *shape, Vec periods);

/* Returns the shifts that bring copies of a body into the domain, as an array of Vec whose first is zero. The caller
 * frees it. */
GArray *periodic_shifts(Bounds bounds, Vec wrapping);

/* Adds the periodic copies of a mesh's shells to the mesh. */
void periodic_repeat_mesh(Mesh *mesh, Vec periods);
