/* Watches the flow's top speed and the range of the lattice's density, which tell whether the time step is too long.
 * This controller sets nothing: the run reads its record, and begins again with a shorter step. */
#pragma once
#include "solver/solver.h"

typedef struct {
  Peaks last, most; /* at the last look at a flow that had not diverged, and over all looks */
  double last_step;
  /* The step at which two looks in a row were past the limits, or 0. From then on `last` stays as it was. */
  double exceeded_at;
} PeakRecord;

const PeakRecord *compressibility_record(const Solver *solver);
/* The first step after the present one at which it looks. */
int64_t compressibility_next_step(const Solver *solver);
/* Looks at the last step of a run, for the report alone. Collective. */
void compressibility_finish(Solver *solver);

/* Whether compressibility would spoil a flow with these peaks. */
bool compressibility_spoils(const Numerics *numerics, Peaks peaks);
