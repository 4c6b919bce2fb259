/* The conducting bodies as finite elements. Each body has its own nodes at the corners of the cells that it cuts, and
 * an element counts only with its part within the body. So a surface may be curved, and a board thinner than a cell.
 * Every rank has them all. Temperatures count from the reference one, and all else is in SI units. */
#pragma once
#include "models/heat/settings.h"
#include "models/heat/solids/equations.h"
#include "setup/setup.h"

typedef struct {
  const Obstacle *obstacle;
  const Conductor *conductor;
  int low[3], count[3]; /* the box of its cells */
  uint32_t *nodes;      /* for each corner of those: 1 plus its unknown, or 0 */
  uint32_t first, end;  /* its unknowns */
  double volume;
  double thickness; /* twice its volume over its surface */
} SolidBody;

/* One of the evenly spread points at which a body exchanges heat with anything but the cells of fluid. */
typedef struct {
  const SolidBody *body;
  Vec point;
  const Exchange *imposed; /* of the other surface; NULL if that conducts */
  double fixed;            /* that surface's temperature in K, or NaN */
} ContactSample;

typedef struct {
  const GridSetup *grid; /* one of the level whose cells are the elements */
  GArray *bodies;        /* SolidBody */
  Equations conduction;  /* in W/K, with the contacts */
  GArray *volumes;       /* double: the part of its body that each unknown stands for */
  GArray *given;         /* double: the heat that each would get from the boundaries at a temperature of 0 */
  GArray *places;        /* Vec, in m */
  GArray *samples;       /* ContactSample */
} Solids;

/* The unknowns that a point's temperature is interpolated from. */
enum { STENCIL_UNKNOWNS = 24 };
typedef struct {
  uint32_t unknown[STENCIL_UNKNOWNS];
  double share[STENCIL_UNKNOWNS];
  int count; /* 0 if the body has no element there */
} Stencil;

static inline double stencil_value(const Stencil *stencil, const double *values) {
  double sum = 0;
  for (int k = 0; k < stencil->count; k++) sum += stencil->share[k] * values[stencil->unknown[k]];
  return sum;
}

void solids_free(Solids *solids);

/* Returns the index in SolidBody.nodes of a corner of one of its cells. */
size_t solids_node_of(const Solids *solids, const SolidBody *body, const int at[3], int corner);
/* Returns NULL for a body that does not conduct. */
const SolidBody *solids_find(const Solids *solids, const Body *body);
/* The point is in the lattice coordinates of the elements' level. */
Stencil solids_stencil(const Solids *solids, const SolidBody *body, Vec point);
/* The mean over the piece of surface that a cell's face sees along an axis. `width` is that face's, in the elements'
 * cells. */
Stencil solids_stencil_of_side(const Solids *solids, const SolidBody *body, SurfacePoint middle, int axis,
                               double width);
