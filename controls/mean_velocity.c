/* Holds drive.mean_velocity by a uniform force along it. */
#include "analysis/result_writer.h"
#include "controls/pi_control.h"
#include "solver/step_tables.h"

enum { PERIOD = 64 }; /* steps */

static void *create(Solver *solver) {
  return numerics_holds_velocity(&solver->setup->numerics) ? g_new0(Feedback, 1) : NULL;
}

static void reset(void *self, const Solver *solver G_GNUC_UNUSED) { *(Feedback *)self = (Feedback){0}; }

static int64_t next_step(const void *self G_GNUC_UNUSED, int64_t step) { return next_multiple(step, PERIOD); }

/* The target moves from the initial mean velocity to drive.mean_velocity as the ramp rises. */
static void update(void *self, Solver *solver) {
  Feedback *drive = self;
  const Numerics *n = &solver->setup->numerics;
  sums_gather_flow(solver, TOTALS_FEEDBACK);
  const double speed = vec_dot(sums_take_flow(solver, TOTALS_FEEDBACK).velocity, vec_unit(n->mean_velocity));
  if (solver_step(solver) == 0) drive->start = speed;
  const double share = numerics_ramp(n, (double)(solver_step(solver) + PERIOD));
  feedback_correct(drive, drive->start + share * (vec_length(n->mean_velocity) - drive->start) - speed, PERIOD);
  /* An observed velocity includes half a step of the force, so observers need the new force at once. */
  FOR_EACH_LATTICE(lattice, solver) step_tables_fill(lattice, 0);
}

static void serialise(void *self, Archive *archive) {
  archive_replicated(archive, "drive", sizeof(double), sizeof(Feedback) / sizeof(double), self);
}

static void apply(const void *self, const Solver *solver, ControlValues *values) {
  values->acceleration = vec_scale(vec_unit(solver->setup->numerics.mean_velocity), ((const Feedback *)self)->push);
}

static void write_results(const void *self, ResultWriter *writer) {
  const Units *units = &writer->results->solver->setup->numerics.units;
  writer->prefix = "flow";
  result_put(writer, "acceleration", "m/s²", SOURCE_LINKS,
             ((const Feedback *)self)->push * units_velocity(units) / units->time_step);
}

const Controller mean_velocity_controller = {
    create, reset, next_step, update, serialise, .apply = apply, .write_results = write_results};
