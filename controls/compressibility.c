#include "controls/compressibility.h"

#include "solver/reductions.h"

/* The limits, in lattice units. The top speed of a turbulent flow is that of a brief gust in a few cells. */
#define MOST_SPEED 0.2
#define MOST_GUST 0.25
#define MOST_EXCESS 0.3
enum { LONGEST_INTERVAL = 1024 };

extern const Controller compressibility_controller;

typedef struct {
  PeakRecord record;
  int64_t first_interval; /* in steps; 0 if the flow is never checked during the run */
} Compressibility;

static Compressibility *state_of(const Solver *solver) {
  return solver_controller_state(solver, &compressibility_controller);
}

static void *create(Solver *solver) {
  const Case *c = solver->setup->c;
  Compressibility *self = g_new0(Compressibility, 1);
  if (!case_measures_permeability(c)) self->first_interval = time_step_is_fixed(c) ? LONGEST_INTERVAL : BATCH_STEPS;
  return self;
}

static void reset(void *self, const Solver *solver G_GNUC_UNUSED) {
  ((Compressibility *)self)->record = (PeakRecord){0};
}

/* The flow is checked at steps 16, 32, 48, 64, 96, 128, 192 and so on, to catch a runaway before it diverges. */
static int64_t next_step(const void *self, int64_t step) {
  int64_t interval = ((const Compressibility *)self)->first_interval;
  if (!interval) return INT64_MAX;
  while (4 * interval <= step && interval < LONGEST_INTERVAL) interval *= 2;
  return (step / interval + 1) * interval;
}

/* Returns false if the flow has diverged. */
static bool measure(PeakRecord *record, Solver *solver, Peaks *peaks) {
  sums_gather_flow(solver, TOTALS_FEEDBACK);
  const FlowSums flow = sums_take_flow(solver, TOTALS_FEEDBACK);
  if (flow.has_diverged) return false;
  *peaks = (Peaks){flow.top_speed, fabs(sums_density(solver).peak - fabs(solver_controls(solver).pressure_drift))};
  record->most = (Peaks){MAX(record->most.speed, peaks->speed), MAX(record->most.excess, peaks->excess)};
  return true;
}

static void update(void *self, Solver *solver) {
  PeakRecord *record = &((Compressibility *)self)->record;
  const Numerics *n = &solver->setup->numerics;
  Peaks peaks;
  if (solver_step(solver) == 0 || !measure(record, solver, &peaks) || record->exceeded_at > 0) return;
  if (compressibility_spoils(n, peaks) && compressibility_spoils(n, record->last))
    record->exceeded_at = (double)solver_step(solver);
  record->last = peaks;
  record->last_step = (double)solver_step(solver);
}

static void serialise(void *self, Archive *archive) {
  if (archive_has(archive, "watch"))
    archive_replicated(archive, "watch", sizeof(PeakRecord), 1, &((Compressibility *)self)->record);
}

const Controller compressibility_controller = {create, reset, next_step, update, serialise};

const PeakRecord *compressibility_record(const Solver *solver) { return &state_of(solver)->record; }

int64_t compressibility_next_step(const Solver *solver) { return next_step(state_of(solver), solver_step(solver)); }

void compressibility_finish(Solver *solver) {
  PeakRecord *record = &state_of(solver)->record;
  Peaks peaks;
  if (measure(record, solver, &peaks) && time_step_is_fixed(solver->setup->c) &&
      compressibility_spoils(&solver->setup->numerics, peaks))
    record->exceeded_at = (double)solver_step(solver);
}

bool compressibility_spoils(const Numerics *n, Peaks peaks) {
  return peaks.speed > (n->turbulence ? MOST_GUST : MOST_SPEED) || peaks.excess > MOST_EXCESS;
}
