/* Finds the openings of a body that holds the fluid, in lattice coordinates. */
#pragma once
#include "geometry/mesh.h"
#include "geometry/shape.h"

typedef enum {
  OPENING_END,   /* a hole in a mesh, where the file had no triangles */
  OPENING_SOLID, /* a named solid of the STL that is flat */
  OPENING_CAP,   /* a flat, roundish face with a sharp rim */
  OPENING_FACE,  /* a face of a box */
  OPENING_MOUTH  /* where the passage of a part ends */
} OpeningKind;

typedef struct {
  OpeningKind kind;
  Vec centre, normal; /* the normal is a unit vector, and points outwards */
  double area;        /* in cell faces */
  GArray *rim;        /* Vec, two for each edge, anticlockwise seen from outside */
  int solid;          /* the STL solid that it lies in */
  int surface;        /* the surface of the boundary that names it, or 0 */
} Opening;

enum { MAX_OPENINGS = 250 };

/* Returns an empty list of Openings, which frees their rims. */
GArray *openings_create(void);
/* Makes an opening from its rim, which it takes over. */
Opening opening_within(GArray *rim, OpeningKind kind);

/* Closes each hole of a surface with a fan of new triangles. `found` gets the faults that the surface had before.
 * Returns the index (uint32_t) of each fan's first triangle, and then the end of the last. The caller frees the
 * array. */
GArray *openings_close_holes(Stl *stl, MeshFaults *found);

/* Returns the openings of a mesh whose holes `fans` closed, and sets `opening` in their triangles. Holes smaller than a
 * cell's face, or beyond MAX_OPENINGS, stay closed and are counted in `closed_holes`. The caller frees the array. */
GArray *openings_of_mesh(Mesh *mesh, const GArray *fans, const GPtrArray *solid_names, guint *closed_holes);
/* Returns the ends of a cylinder or the faces of a box, as openings. The caller frees the array. */
GArray *openings_of_shape(const Body *body, const Units *units);

/* Returns the axis that the opening's normal lies along, or -1 if it is oblique. */
static inline int opening_axis(const Opening *opening) {
  for (int a = 0; a < 3; a++)
    if (fabs(opening->normal.at[a]) > 1 - 1e-9) return a;
  return -1;
}
