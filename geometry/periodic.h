/* What reaches out through a periodic face comes in again through the opposite one. A body that reaches both faces is
 * drawn for the whole period already, and they cut it. */
#pragma once
#include "geometry/mesh.h"
#include "geometry/shape.h"

/* The domain's length in cells along each periodic axis, and 0 along the others. */
Vec periodic_lengths(const Case *c, const Units *units);

/* Those of the periods by which something within these bounds is repeated. */
Vec periodic_wrapping(Bounds bounds, Vec periods);
/* Likewise, but a sphere or a cylinder that is wider than the period overlaps its neighbours. */
Vec periodic_wrapping_of_shape(const Shape *shape, Vec periods);

/* The shifts that bring it into the domain, as an array of Vec that starts with no shift. */
GArray *periodic_shifts(Bounds bounds, Vec wrapping);

/* Adds shifted copies of the shells. */
void periodic_repeat_mesh(Mesh *mesh, Vec periods);
