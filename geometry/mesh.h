/* A triangle surface, sorted into a bounding-volume hierarchy. */
#pragma once
#include "geometry/shells.h"
#include "io/stl.h"

/* A node's open triangles, as they look from afar. */
typedef struct {
  Vec centre, normal; /* the sum of their normals times their areas */
  double area, radius;
} Dipole;

typedef struct {
  Triangle *triangles;
  uint32_t count, from_file; /* the rest close a vessel or the ground, or are periodic copies */
  MeshFaults faults;
  Bounds *tree;    /* node n has children 2n and 2n + 1; node 1 bounds it all */
  Dipole *dipoles; /* of the nodes, if any shell is open */
  uint32_t leaves;
} Mesh;

/* Welds the corners, which moves them in the Stl too. Solids are numbered below 65536. */
Mesh *mesh_create(Stl *stl);
/* Its first part: the triangles in the file's order, each shell wound one way. Free them. */
MeshFaults mesh_find_shells(Stl *stl, Triangle **triangles);
/* Of whole shells, numbered on from its own. */
void mesh_add(Mesh *mesh, const Triangle *triangles, uint32_t count);
void mesh_free(Mesh *mesh);

/* The first triangle of a leaf. */
static inline size_t mesh_leaf_start(const Mesh *mesh, uint32_t node) {
  return (size_t)mesh->count * (node - mesh->leaves) / mesh->leaves;
}

/* Calls `visit` for each triangle that may reach into the box. */
void mesh_visit(const Mesh *mesh, const Bounds *box, void (*visit)(const Triangle *, void *), void *context);

/* The points start + t * step, for t from `low` to `high`. */
typedef struct {
  Vec start, step;
  double low, high;
} Ray;

/* Calls `visit` for each triangle that the ray's line may pass through within its ends. */
void mesh_visit_ray(const Mesh *mesh, const Ray *ray, void (*visit)(const Triangle *, void *), void *context);
