/* Chooses the time step: the longest at which the lattice's speed of sound is high enough for the flow to be
 * incompressible. */
#pragma once
#include "base/lines.h"
#include "case/case.h"
#include "lattice/units.h"

#define DEFAULT_LATTICE_VELOCITY 0.05
/* The greatest speed and excess density that a boundary or the initial state may impose, in lattice units. */
#define MOST_IMPOSED_SPEED 0.11
#define MOST_IMPOSED_EXCESS 0.1

/* The longest step that one cause allows, and words for that cause which complete "time step: ". */
typedef struct StepLimit {
  double step;
  const char *reason;
} StepLimit;

static inline void step_limit_lower(StepLimit *limit, double step, const char *reason) {
  if (step < limit->step * (1 - 1e-9)) *limit = (StepLimit){step, reason};
}

/* The greatest speed and excess density of a flow, in lattice units. */
typedef struct {
  double speed, excess;
} Peaks;

static inline bool time_step_is_fixed(const Case *c) {
  return node_given(c->root, "numerics.tau") || node_given(c->root, "numerics.lattice_velocity");
}

/* Returns the time step of level 0, in s. Notes the default in the case, and adds a line to `reasons`. */
double time_step_choose(Case *c, const int cells[3], GPtrArray *reasons);

/* Limits the next choice of time step to `limit`, in s. The formatted reason completes the words "time step: ". */
void time_step_limit(Case *c, double limit, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Returns whether a run may begin again with a shorter step. */
static inline bool time_step_may_shorten(const Case *c) {
  return !time_step_is_fixed(c) && !c->found.is_final && !case_measures_permeability(c);
}

/* Limits the next choice of time step, after a run reached these peaks at `time`, in s. The next attempt should then
 * stay well within the lattice's range. */
void time_step_limit_by_run(Case *c, const Units *units, Peaks peaks, double time);
