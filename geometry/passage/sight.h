/* What can be seen from a point among triangles. */
#pragma once
#include "geometry/bvh.h"

/* Returns the least t, from 0 to `most`, at which start + t * step meets a triangle, or infinity. */
double sight_distance(const Mesh *mesh, Vec start, Vec step, double most);

/* Returns the share of all directions in which nothing is in the way. With a unit `normal`, and not a zero one, it is
 * the view factor of the sky from a surface that faces that way. */
double sight_of_sky(const Mesh *mesh, Vec point, Vec normal);
