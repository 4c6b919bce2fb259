/* Watches the flow's top speed and the range of the lattice's density, which tell whether the time step is too long.
 * This controller sets nothing: the run reads its record, and begins again with a shorter step. */
#pragma once
#include "solver/solver.h"

typedef struct {
  Peaks last, most; /* at the last check of a flow that had not diverged, and the maxima over all checks */
  double last_step; /* the step of `last` */
  /* The step at which two checks in a row exceeded the limits, or 0. From then on `last` no longer changes. */
  double exceeded_at;
} PeakRecord;

const PeakRecord *compressibility_record(const Solver *solver);
/* Returns the step of the next check. */
int64_t compressibility_next_step(const Solver *solver);
/* Checks the last step of a run. This only affects the report. Collective. */
void compressibility_finish(Solver *solver);

/* Whether compressibility would spoil a flow with these peaks. */
bool compressibility_spoils(const Numerics *numerics, Peaks peaks);
