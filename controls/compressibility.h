/* Samples the flow's top speed and the range of the lattice's density, which tell whether the time step is too long.
 * The steps at which it looks do not depend on the ranks, the outputs or a restart. */
#pragma once
#include "io/archive.h"

typedef struct Solver Solver;

/* In lattice units. */
typedef struct {
  double speed, excess;
} Peaks;

typedef struct {
  Peaks last, most; /* of the last sound sample, and of all */
  double last_step;
  /* The step at which two samples in a row were past the limits, or 0. `last` then stays as it was. */
  double exceeded_at;
} Watch;

/* The first step after the present one at which it looks. */
int64_t watch_next_step(const Solver *solver);
/* Looks, if this is such a step. Collective. */
void watch_look(Solver *solver);
/* Looks at the last step of a run, for the report alone. Collective. */
void watch_finish(Solver *solver);
void watch_keep(Solver *solver, Archive *archive);

/* Whether compressibility would spoil a flow with these peaks. */
bool watch_exceeds(const Solver *solver, Peaks peaks);
