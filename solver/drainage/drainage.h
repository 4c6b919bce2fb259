/* Primary drainage, one capillary pressure after another. The specimen begins full of the wetting fluid. */
#pragma once
#include "solver/drainage/one_fluid.h"
#include "solver/drainage/pore_lattice.h"

/* A meniscus in a narrower throat, of this many cells across, is about as wide as its own interface. */
#define RESOLVED_THROAT 5.0

typedef struct {
  double tension, angle; /* in N/m, and in radians through the wetting fluid */
  double spacing;        /* in m */
  double tolerance;
  const GArray *pressures; /* double, in Pa and rising; if it is empty, they are chosen on the way */
} DrainageSettings;

/* Each error is the change over the last third of the steps. */
typedef struct {
  double pressure;                     /* in Pa */
  double saturation, saturation_error; /* of the wetting fluid, in the pores that join the ends */
  double kr[FLUIDS], kr_error[FLUIDS];
  int steps; /* of the two fluids, with those at pressures that were given up */
  bool is_at_rest, flows_have_converged;
} DrainagePoint;

/* All that the next point depends on. */
typedef struct {
  GArray *points;                          /* DrainagePoint; the first is the full specimen, at no pressure */
  double permeability, permeability_error; /* in cells squared */
  double rise;                             /* the logarithm of the next pressure over the last */
  float *shares;                           /* of the non-wetting fluid, in each pore */
  float *entry_pressures;                  /* at which each pore was invaded, or 0 */
} DrainageState;

typedef struct {
  const PoreSpace *space;
  const World *world;
  const Hardware *hardware;
  DrainageSettings settings;
  PoreLattice lattice;
  float *radii;
  double throat;       /* the diameter of the largest ball that passes the specimen, in cells */
  double widest_inlet; /* the diameter of the inlet's widest pore */
  int margin; /* so many of the specimen's first slices are left out of the results, since the menisci of the inlet
                 bulge into them */
  DrainageState state;
} Drainage;

/* The space must have pores. Call drainage_free even if this fails. Collective. */
bool drainage_create(Drainage *drainage, const PoreSpace *space, const World *world, const Hardware *hardware,
                     DrainageSettings settings, Error *error);
void drainage_free(Drainage *drainage);

static inline const DrainagePoint *drainage_point(const Drainage *d, guint i) {
  return &g_array_index(d->state.points, DrainagePoint, i);
}

/* Returns the pressure, in Pa, that enters a round tube of this many cells across, or in 2D a slit. */
double drainage_entry_pressure(const Drainage *drainage, double diameter);
/* Returns the highest pressure that the cells can show. */
double drainage_highest_pressure(const Drainage *drainage);

static inline bool drainage_is_settled(const DrainagePoint *p) { return p->is_at_rest && p->flows_have_converged; }
bool drainage_is_resolved(const Drainage *drainage, const DrainagePoint *point);
/* Returns a few words on why a point is doubtful, or an empty text. */
const char *drainage_doubt(const Drainage *drainage, const DrainagePoint *point);

bool drainage_is_complete(const Drainage *drainage);
/* Adds a point. Returns false, and leaves the state as it was, on an error or if the watcher has stopped it.
 * Collective. */
bool drainage_add_point(Drainage *drainage, Watcher watcher, Error *error);
