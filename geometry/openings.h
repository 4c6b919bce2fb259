/* The openings of a body that holds the fluid, in lattice coordinates. */
#pragma once
#include "geometry/mesh.h"
#include "geometry/shape.h"

typedef enum {
  OPENING_END,   /* of a mesh, where it had no triangles */
  OPENING_SOLID, /* a flat one of its named solids */
  OPENING_CAP,   /* a flat, roundish face with a sharp rim */
  OPENING_FACE   /* of a box */
} OpeningKind;

typedef struct {
  OpeningKind kind;
  Vec centre, normal; /* outwards */
  double area;
  GArray *rim; /* Vec, two for each edge, anticlockwise seen from outside */
  int solid;   /* of the STL */
  int surface; /* the boundary that names it, or 0 */
} Opening;

enum { MAX_OPENINGS = 250 };

/* Closes each hole of a surface with a fan of new triangles. Returns where each fan begins, and then the end.
 * `found` gets the faults that it had before. */
GArray *openings_close_holes(Stl *stl, MeshFaults *found);

/* Of the mesh that was made from such a surface, whose triangles it marks. Holes below a cell's face, or past the most
 * that there may be, stay closed, and are counted. */
GArray *openings_of_mesh(Mesh *mesh, const GArray *fans, const GPtrArray *solid_names, guint *closed_holes);
/* The ends of a cylinder, or the faces of a box. */
GArray *openings_of_shape(const Body *body, const Units *units);

/* The axis that its normal lies along, or -1. */
static inline int opening_axis(const Opening *opening) {
  for (int a = 0; a < 3; a++)
    if (fabs(opening->normal.at[a]) > 1 - 1e-9) return a;
  return -1;
}
