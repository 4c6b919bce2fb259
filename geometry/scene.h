/* The bodies of a case in lattice coordinates, and the owners of all links. Every rank has the whole scene. */
#pragma once
#include "geometry/mesh.h"
#include "geometry/shape.h"

/* Whatever a link can belong to. Owner 0 is the wall that no boundary names; boundary i is owner 1 + i; then come the
 * bodies, one owner for each solid of an STL. */
typedef struct {
  char *name; /* BODY.SOLID where a body has several */
  const Boundary *boundary;
  const Body *body;
} Owner;

typedef struct {
  const Body *body;
  Mesh *mesh; /* or NULL, for a shape */
  Shape shape;
  Bounds bounds;
  int first_owner, owners;
} Obstacle;

typedef struct {
  Obstacle *obstacles;
  int count;
  GArray *owners; /* Owner */
} Scene;

/* NULL on an error. */
Scene *scene_create(const Case *c, const Units *units, GPtrArray *warnings, Error *error);
void scene_free(Scene *scene);

static inline const Owner *scene_owner(const Scene *scene, int owner) {
  return &g_array_index(scene->owners, Owner, owner);
}

/* The first and the last place where a segment meets any body. */
typedef struct {
  double first, last; /* first > last if it meets none */
  int first_owner, last_owner;
} Hits;

static inline Hits no_hits(void) { return (Hits){INFINITY, -INFINITY, 0, 0}; }

/* Adds the hits on start + t * step, for t from `low` to `high`. */
void scene_trace(const Scene *scene, Vec start, Vec step, double low, double high, Hits *hits);

/* The area in m² (m in 2D) of the bodies' shadow along the drag direction, before they are rotated. */
double scene_frontal_area(const Case *c, const Units *units, const int cells[3], Error *error);
