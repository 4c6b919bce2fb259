#include "analysis/time_loop.h"

#include "base/clock.h"

/* However rare the history's rows, the flow is looked at this often, to report progress and catch divergence. */
enum { MOST_STEPS_UNWATCHED = 1000 };

typedef struct {
  Simulation *s;
  const Numerics *n;
  int64_t next_row, next_steady_test, measure_at;
  double steady_every, start, flushed;
  bool awaits_flow; /* a row lacks the flow's totals, which the next step gathers */
  bool keeps_row, wants_stop, ended;
} Loop;

static bool diverge(Loop *loop, Error *error) {
  const Simulation *s = loop->s;
  const double *row = s->results.row;
  loop->s->ending = END_DIVERGED;
  const char *cure = !loop->n->eddies ? "set numerics.turbulence = \"smagorinsky\", " : "";
  return error_set(error, STATUS_DIVERGED,
                   "the flow diverged by t = %.6g s (step %.0f); use a smaller domain.spacing, %sstart gently with "
                   "time.ramp, put a sponge on the outlet, or lower numerics.lattice_velocity",
                   row[COLUMN_TIME], row[COLUMN_STEP], cure);
}

/* In 16 bits nothing can overflow: a diverged flow shows as cells pressed against their range, step after step. */
static bool is_saturated(const Loop *loop) {
  const Simulation *s = loop->s;
  return loop->n->variant.precision == PRECISION_FIXED16 &&
         (double)solver_clipped(s->solver) > (double)s->setup->voxels.fluid_cells;
}

static bool complete_row(Loop *loop, Error *error) {
  Simulation *s = loop->s;
  const Totals flow = solver_take_flow(s->solver);
  loop->awaits_flow = false;
  if (!results_complete(&s->results, &flow) || is_saturated(loop)) return diverge(loop, error);
  if (loop->keeps_row) results_keep(&s->results, error);
  return true;
}

/* Agrees on errors and on stopping, so that all ranks leave the loop together. */
static bool confer(Loop *loop, Error *error) {
  Simulation *s = loop->s;
  const World *world = s->setup->world;
  const double now = clock_seconds();
  s->loop_seconds = now - loop->start;
  if (now - loop->flushed > 1 && world_rank(world) == 0) {
    csv_flush(&s->results.csv, error);
    loop->flushed = now;
  }
  Error local = {0};
  device_finish(s->device, &local);
  outputs_check(s->outputs, &local);
  if (!error_ok(&local)) *error = local; /* the cause of any divergence */
  const bool stop = s->options.progress && !s->options.progress(s, s->options.context);
  const double worst = world_max(world, error_ok(error) ? stop : 2);
  loop->wants_stop |= worst == 1;
  return worst < 2 || world_agree(world, error);
}

static bool is_steady(Loop *loop) {
  Simulation *s = loop->s;
  const int64_t step = s->solver->step;
  if (step < loop->next_steady_test) return false;
  loop->next_steady_test = next_multiple(step, loop->steady_every);
  const double change = steadiness_change(&s->steadiness);
  return (double)step - loop->steady_every >= loop->n->ramp_steps - 1 && step > 0 && change < s->setup->c->time.steady;
}

static void measure(Loop *loop) {
  Simulation *s = loop->s;
  const int64_t step = s->solver->step;
  stage_begin(s->timings, s->device, "results", s->measure_timer, step, s->device->main);
  results_measure(&s->results);
  const bool steady = is_steady(loop);
  stage_end(s->timings, s->device, s->device->main);
  s->ending = steady ? END_STEADY : step == loop->n->steps ? END_FINISHED : END_STOPPED;
  loop->ended = steady || step == loop->n->steps || loop->wants_stop;
  loop->keeps_row = loop->ended || step == loop->next_row;
  loop->awaits_flow = true;
  if (step == loop->next_row) loop->next_row = next_multiple(step, loop->n->history_every);
  if (loop->keeps_row && (step >= loop->n->average_from || loop->ended)) outputs_accumulate(s->outputs);
  loop->measure_at = MIN(MIN(loop->next_row, loop->next_steady_test), MIN(loop->n->steps, step + MOST_STEPS_UNWATCHED));
}

/* Files are only written of a flow that is known to be sound. */
static bool write_files(Loop *loop, Error *error) {
  Simulation *s = loop->s;
  solver_gather_flow(s->solver);
  if (!loop->awaits_flow) {
    s->results.row[COLUMN_TIME] = solver_time(s->solver);
    s->results.row[COLUMN_STEP] = (double)s->solver->step;
    loop->keeps_row = false;
  }
  complete_row(loop, error);
  if (!confer(loop, error)) return false;
  outputs_queue(s->outputs, loop->ended);
  return true;
}

bool time_loop(Simulation *s, Error *error) {
  const Numerics *n = &s->setup->numerics;
  const size_t allocations = s->device->allocations;
  Loop loop = {s, n, .next_steady_test = s->steadiness.solver ? 0 : INT64_MAX, .start = clock_seconds()};
  /* On rows of the history where it can be, since those are measured anyway. */
  loop.steady_every =
      n->history_every < n->crossing ? ceil(n->crossing / n->history_every - 1e-6) * n->history_every : n->crossing;
  for (;;) {
    if (s->solver->step == loop.measure_at) measure(&loop);
    if ((loop.ended || s->solver->step == outputs_next_step(s->outputs)) && !write_files(&loop, error)) break;
    if (loop.ended) break;
    solver_advance(s->solver, MIN(loop.measure_at, outputs_next_step(s->outputs)), loop.measure_at, loop.awaits_flow);
    if (!loop.awaits_flow) continue;
    complete_row(&loop, error);
    if (!confer(&loop, error)) break;
  }
  if (!error_ok(error) && error->status != STATUS_DIVERGED) s->ending = END_STOPPED;
  s->loop_allocations = s->device->allocations - allocations;
  return error_ok(error);
}
