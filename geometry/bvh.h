/* A triangle surface, sorted into a bounding-volume hierarchy. */
#pragma once
#include <glib.h>

#include "geometry/shells.h"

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

void mesh_build_tree(Mesh *mesh);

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
