/* The steady flow along a long duct of an inlet's cross-section: the solution of   laplace(phi) = -1   within it. */
#pragma once
#include "comm/world.h"
#include "grid/voxels.h"

typedef struct {
  bool inside;
  double arm[4]; /* to a wall along -u, +u, -v and +v, in nodes; or one of the two below */
  double phi;
} SectionNode;

enum { ARM_OPEN = 0, ARM_MIRROR = -1 };

typedef struct {
  Vec origin, axis[2]; /* node (0, 0), and the unit vectors u and v, on the lattice */
  double spacing;      /* in cells */
  int size[2];
  SectionNode *nodes;
  int walled_axes; /* how many have walls across them: 2 in a pipe, 1 in a slit */
  double peak;     /* of phi */
} Section;

/* Free their nodes. */
Section section_of_opening(const Opening *opening, int dimensions);
/* Of the cells that a boundary has on a face of the domain. Collective. */
Section section_of_face(const Voxels *voxels, int directions, int surface, int face, const World *world);

/* phi over its peak, level with a point; 1 everywhere without walls. */
double section_shape(const Section *section, Vec point);
/* Of the round pipe, or half the width of the slit, that has the same peak; in cells. */
static inline double section_radius(const Section *s) { return s->spacing * sqrt(2 * s->walled_axes * s->peak); }
