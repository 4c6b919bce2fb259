/* Makes a mesh from the triangles of an STL: finds its shells and cavities, and builds its tree. */
#pragma once
#include "geometry/bvh.h"
#include "io/stl.h"

/* Returns a new mesh, for mesh_free. Welding moves the corners in the Stl too. Solids must be numbered below 65536. */
Mesh *mesh_create(Stl *stl);
/* Does only the first part of mesh_create. `triangles` gets the triangles in the file's order, with each shell wound
 * one way. The caller frees them. */
MeshFaults mesh_find_shells(Stl *stl, Triangle **triangles);
/* Returns a new mesh whose points are factor * point + shift. The factor is positive. It shares the triangles of
 * `mesh`, which must outlive its use. */
Mesh *mesh_scaled(const Mesh *mesh, double factor, Vec shift);
/* Appends whole shells and rebuilds the tree. Their `shell` and `index` must be numbered on from mesh->count. */
void mesh_add(Mesh *mesh, const Triangle *triangles, uint32_t count);
void mesh_free(Mesh *mesh);
