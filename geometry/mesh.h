/* Makes a mesh from the triangles of an STL. */
#pragma once
#include "geometry/bvh.h"
#include "io/stl.h"

/* Welds the corners, which moves them in the Stl too. Solids are numbered below 65536. */
Mesh *mesh_create(Stl *stl);
/* Its first part: the triangles in the file's order, each shell wound one way. Free them. */
MeshFaults mesh_find_shells(Stl *stl, Triangle **triangles);
/* Of whole shells, numbered on from its own. */
void mesh_add(Mesh *mesh, const Triangle *triangles, uint32_t count);
void mesh_free(Mesh *mesh);
