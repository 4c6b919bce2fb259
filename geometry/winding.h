/* What a mesh's open shells enclose, by their generalised winding number (Jacobson, Kavan and Sorkine-Hornung 2013). */
#pragma once
#include "geometry/bvh.h"

void winding_face_outwards(Mesh *mesh);
/* Sums up the open shells, which face outwards, for each node. */
void winding_prepare(Mesh *mesh);

/* Near 1 inside them and near 0 outside, with a smooth change across a hole. In 2D it is that of their section. */
double winding_number(const Mesh *mesh, Vec point, int dimensions);
