/* A triangle mesh, sorted into a bounding-volume hierarchy, and the searches of that tree. */
#pragma once
#include <glib.h>

#include "geometry/topology/shells.h"

/* The triangles of open shells under one node of the tree, as they look from afar. */
typedef struct {
  Vec centre, normal;  /* the centroid of their area; the sum of their normals times their areas */
  double area, radius; /* the sphere of this radius about the centre holds the node's bounds */
} Dipole;

typedef struct Mesh {
  Triangle *triangles;
  uint32_t count, from_file; /* triangles not from the file close a vessel or the ground, or are periodic copies */
  MeshFaults faults;
  Bounds *tree;    /* the bounds of each node; node n has children 2n and 2n + 1, and node 1 is the root */
  Dipole *dipoles; /* one for each node, or NULL if no shell is open */
  uint32_t leaves; /* the number of leaf nodes, a power of two; it is also the index of the first */
  /* A finer level's mesh has no triangles or tree of its own. Its points are zoom * point + shift of the original's. */
  const struct Mesh *original;
  double zoom;
  Vec shift;
} Mesh;

static inline const Mesh *mesh_original(const Mesh *mesh) { return mesh->original ? mesh->original : mesh; }

static inline Vec mesh_from_original(const Mesh *mesh, Vec point) {
  return mesh->original ? vec_along(mesh->shift, point, mesh->zoom) : point;
}

static inline Vec mesh_to_original(const Mesh *mesh, Vec point) {
  return mesh->original ? vec_scale(vec_sub(point, mesh->shift), 1 / mesh->zoom) : point;
}

/* These two return a node's bounds and a triangle, in the mesh's own coordinates. */
static inline Bounds mesh_bounds(const Mesh *mesh, uint32_t node) {
  const Bounds bounds = mesh_original(mesh)->tree[node];
  return (Bounds){mesh_from_original(mesh, bounds.low), mesh_from_original(mesh, bounds.high)};
}

static inline Triangle mesh_triangle(const Mesh *mesh, size_t index) {
  Triangle triangle = mesh_original(mesh)->triangles[index];
  for (int k = 0; k < 3; k++) triangle.corner[k] = mesh_from_original(mesh, triangle.corner[k]);
  return triangle;
}

/* Reorders the triangles, sets `leaves` and allocates `tree`. The caller frees any earlier tree first. */
void mesh_build_tree(Mesh *mesh);

/* Returns the index of the first triangle of a leaf node. */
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

/* Calls `visit` for each triangle that the ray may cross between its ends. */
void mesh_visit_ray(const Mesh *mesh, const Ray *ray, void (*visit)(const Triangle *, void *), void *context);

typedef struct {
  double t; /* infinite if the ray meets nothing */
  Vec area; /* the triangle's, along its normal */
} MeshHit;

/* Returns where a ray first meets a triangle between its ends. */
MeshHit mesh_first_hit(const Mesh *mesh, Ray ray);

/* Keeps at least the triangles for whose bounds `is_needed` holds. It must hold for any box around such bounds. Rays
 * and distances near those triangles stay as they were, but the mesh no longer tells inside from outside. */
void mesh_keep_part(Mesh *mesh, bool (*is_needed)(Bounds bounds, const void *context), const void *context);
