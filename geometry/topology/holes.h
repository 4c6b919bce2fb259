/* Closes the holes in the surface of a solid. */
#pragma once
#include "geometry/mesh.h"

/* Appends to `stl` a fan of triangles for each hole of `mesh`, which was made from it. Returns the number of holes.
 * Open edges that go round no hole are left, such as the rim of a plate or a crack between two faces. */
guint holes_close(Stl *stl, const Mesh *mesh);
