/* Finds the profile of steady flow along a long duct with an inlet's cross-section, by solving laplace(phi) = -1 within
 * that section. */
#pragma once
#include "comm/world.h"
#include "grid/voxels.h"

typedef struct {
  bool inside;
  double arm[4]; /* the distance to a wall along -u, +u, -v and +v, in node spacings; or ARM_OPEN or ARM_MIRROR */
  double phi;
} SectionNode;

/* An open arm leads to the next node. A mirror arm ends at a boundary without friction. */
enum { ARM_OPEN = 0, ARM_MIRROR = -1 };

typedef struct {
  Vec origin, axis[2]; /* node (0, 0), and the unit vectors u and v, on the lattice */
  double spacing;      /* between nodes, in cells */
  int size[2];
  SectionNode *nodes;
  int walled_axes; /* the number of axes that end in walls: 2 in a pipe, 1 in a slit */
  double peak;     /* the greatest phi */
} Section;

/* Solves the profile of a vessel's opening. The caller frees `nodes`. */
Section section_of_opening(const Opening *opening, int dimensions);
/* Solves the profile of the cells that a boundary has on a face of the domain. The caller frees `nodes`. Collective. */
Section section_of_face(const Voxels *voxels, int directions, int surface, int face, const World *world);

/* Returns phi divided by its peak, where a point on the lattice projects onto the section. Without walls it is 1. */
double section_shape(const Section *section, Vec point);
/* Returns the radius of the round pipe, or the half width of the slit, that has the same peak. It is in cells. */
static inline double section_radius(const Section *s) { return s->spacing * sqrt(2 * s->walled_axes * s->peak); }
