/* Finds what a mesh's open shells enclose, by their generalised winding number (Jacobson, Kavan and Sorkine-Hornung
 * 2013). */
#pragma once
#include "geometry/bvh.h"

/* Flips each open shell to face outwards. A shell that cannot be seen from outside becomes TRIANGLE_IGNORED. */
void winding_face_outwards(Mesh *mesh);
/* Allocates and fills mesh->dipoles. The open shells must already face outwards. */
void winding_prepare(Mesh *mesh);

/* Returns nearly 1 inside the open shells and nearly 0 outside, with a smooth change across a hole. In 2D it is the
 * winding number of their section at z = 0. */
double winding_number(const Mesh *mesh, Vec point, int dimensions);
