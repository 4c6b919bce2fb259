#include "run/time_loop.h"

#include <glib/gstdio.h>

#include "analysis/measure.h"
#include "analysis/permeability.h"
#include "base/clock.h"
#include "controls/compressibility.h"
#include "numerics/threads.h"
#include "numerics/time_step.h"
#include "run/checkpoint.h"
#include "run/events.h"
#include "run/frozen_flow.h"
#include "run/report.h"
#include "solver/step.h"

/* The ranks synchronise about this often, so that a stop need not wait for the next measurement. */
#define SYNCHRONISE_SECONDS 0.2
/* A checkpoint is written at least this often, unless that would take more than this share of the time. */
#define AUTOSAVE_SECONDS 900
#define AUTOSAVE_SHARE 0.02
/* The report is rewritten this often, unless that would take more than this share of the time. */
#define REPORT_SECONDS 5
#define REPORT_SHARE 0.005
enum { DRAG_TEST_ROWS = 10, LEAST_AVERAGED_LENGTHS = 5, LEAST_STRIDES_BETWEEN_TESTS = 16 };

typedef struct {
  Simulation *s;
  const Numerics *n;
  Events *events;
  int64_t next_row, next_event, next_steady_test, next_checkpoint, measure_at, steps_between_synchronisations;
  double steady_every, checkpoint_every, start, flushed;
  double autosave_at, report_at; /* on the clock */
  bool autosave_is_due, autosave_has_failed, must_save;
  uint64_t clipped;
  bool awaits_flow;                       /* a row lacks the flow's totals, which the next step gathers */
  bool appends_row, appends_event, ended; /* the measured row is to be appended, as a regular row or an event's */
} Loop;

/* Completes the row that was measured at `step`. In 16 bits nothing can overflow: a diverged flow shows as cells
 * pressed against their range, step after step. */
static bool complete_row(Loop *loop, int64_t step, Error *error) {
  Simulation *s = loop->s;
  const FlowSums flow = sums_take_flow(s->solver, TOTALS_FLOW);
  const uint64_t clipped = loop->n->variant.precision == PRECISION_FIXED16 ? sums_clipped(s->solver) : 0;
  loop->awaits_flow = false;
  if (!results_complete(&s->results, &flow) || (double)clipped > setup_cell_counts(s->setup).fluid_cells) {
    s->ending = END_DIVERGED;
    return error_set(error, STATUS_DIVERGED, "the flow diverged");
  }
  if (clipped == loop->clipped) s->stable_step = step;
  loop->clipped = clipped;
  return true;
}

static void append_row(Loop *loop, Error *error) {
  if (loop->appends_row) results_append(&loop->s->results, error);
  if (loop->appends_event) results_append_event(&loop->s->results, error);
  loop->appends_row = loop->appends_event = false;
}

/* Returns whether the folder has a STOP file. An empty one is removed, so that it stops only one run. One byte still
 * counts as empty, since `echo` leaves a line break. */
static bool take_stop_file(const char *folder) {
  g_autofree char *path = folder ? g_build_filename(folder, "STOP", NULL) : NULL;
  GStatBuf file;
  return path && !g_stat(path, &file) && S_ISREG(file.st_mode) && (file.st_size > 1 || !g_unlink(path));
}

/* A report that cannot be written now is no reason to end the run. */
static void update_report(Loop *loop) {
  const double start = clock_seconds();
  if (start < loop->report_at || loop->ended) return;
  report_write(loop->s, true, &(Error){0});
  loop->report_at = clock_seconds() + MAX(REPORT_SECONDS, (clock_seconds() - start) / REPORT_SHARE);
}

static Stop visit_folder(Loop *loop, Error *error) {
  Simulation *s = loop->s;
  update_report(loop);
  csv_flush(&s->results.csv, error);
  loop->flushed = clock_seconds();
  return take_stop_file(s->options.folder) || take_stop_file(s->options.study_folder) ? STOP_FILE : STOP_NONE;
}

/* Agrees on errors and on stopping, so that all ranks leave the loop together. */
static bool synchronise(Loop *loop, Error *error) {
  Simulation *s = loop->s;
  const World *world = s->setup->world;
  Error local = {0};
  device_finish(s->device, &local);
  outputs_check(s->outputs, &local);
  s->loop_seconds = clock_seconds() - loop->start;
  s->stepped = solver_step(s->solver) - s->first_step;
  Stop stop = s->options.progress ? s->options.progress(s, s->options.context) : STOP_NONE;
  if (clock_seconds() - loop->flushed > SYNCHRONISE_SECONDS && world_rank(world) == 0 && visit_folder(loop, &local))
    stop = STOP_FILE;
  enum { STOP, SECONDS, FAULT, ERROR, AUTOSAVE, ITEMS };
  double worst[ITEMS] = {MAX(stop, s->stop), s->loop_seconds, !error_ok(&local), !error_ok(error),
                         clock_seconds() > loop->autosave_at};
  world_max_each(world, worst, ITEMS);
  s->stop = (Stop)worst[STOP];
  loop->steps_between_synchronisations = (int64_t)MAX(1, SYNCHRONISE_SECONDS * (double)s->stepped / worst[SECONDS]);
  loop->autosave_is_due = worst[AUTOSAVE] > 0;
  if (s->stop || loop->autosave_is_due) loop->measure_at = MIN(loop->measure_at, solver_step(s->solver) + 2);
  if (worst[FAULT] > 0) { /* a fault of the device or the writer is the cause of any divergence */
    *error = local;
    s->ending = END_STOPPED;
  }
  return worst[FAULT] + worst[ERROR] == 0 || world_agree(world, error);
}

/* Returns the steps over which the fields must stand still. Between a model's updates they might do so by chance. */
static double steady_window(const Setup *setup) {
  return fmax(setup->numerics.flow_through_time, 2 * (double)setup->update_interval);
}

static bool is_steady(Loop *loop) {
  Simulation *s = loop->s;
  const int64_t step = solver_step(s->solver);
  if (case_measures_permeability(s->setup->c)) return step == loop->next_row && permeability_has_converged(&s->results);
  if (step < loop->next_steady_test) return false;
  loop->next_steady_test = next_multiple(step, loop->steady_every);
  if (step - s->steadiness.now_step < LEAST_STRIDES_BETWEEN_TESTS * (solver_stride(s->solver) - 1) &&
      step != s->steadiness.now_step)
    return false;
  const double tolerance = s->setup->c->time.steady;
  const double change = steadiness_change(&s->steadiness), from = (double)s->steadiness.before_step;
  if (!(from >= fmax(loop->n->ramp_steps, s->setup->c->needs.last_start / loop->n->units.time_step) - 1 &&
        (double)step - from > steady_window(s->setup) - 1 && change < tolerance &&
        solver_controllers_have_settled(s->solver, s->results.walls)))
    return false;
  s->results.last_change = events_last_change(loop->events, MIN(tolerance, 0.01));
  return from >= (double)s->results.last_change &&
         (s->results.row_count >= SETTLING_ROWS ? results_have_settled(&s->results, tolerance)
                                                : change * (double)step < tolerance * ((double)step - from));
}

static bool drags_are_within_tolerance(const Simulation *s) {
  const Case *c = s->setup->c;
  int known = 0, drags = 0;
  for (guint i = 0; i < c->bodies->len; i++) {
    g_autofree char *name = g_strconcat(case_body(c, i)->is.name, ".cd", NULL);
    const int result = results_find(&s->results, name);
    if (result < 0) continue;
    const Statistics drag = results_statistics(&s->results, (size_t)result, false);
    drags++;
    known += drag.error <= c->time.drag_tolerance * fabs(drag.mean);
  }
  return drags && known == drags;
}

/* A drag that is tested at every row would pass by chance too soon. */
static bool has_finished(const Loop *loop) {
  const Simulation *s = loop->s;
  const int64_t step = solver_step(s->solver);
  const bool is_last = step == loop->n->steps;
  if (!(s->setup->c->time.drag_tolerance > 0)) return is_last;
  const bool is_due = is_last || (step == loop->next_row && s->results.row_count % DRAG_TEST_ROWS == 0);
  if (is_due && s->results.row_count &&
      (double)(step - loop->n->average_from) >= LEAST_AVERAGED_LENGTHS * loop->n->flow_through_time &&
      drags_are_within_tolerance(s))
    return true;
  if (is_last)
    add_line(s->setup->warnings, "the run ended before %s",
             s->setup->c->bodies->len ? "the drag met time.drag_tolerance; raise time.end"
                                      : "any drag was known; time.drag_tolerance needs a body");
  return is_last;
}

/* Measures a row, decides whether the run ends, and schedules the next measurement. Returns whether a checkpoint is
 * due. */
static bool measure(Loop *loop) {
  Simulation *s = loop->s;
  const int64_t step = solver_step(s->solver);
  stage_begin(s->timings, s->device, "results", s->measure_timer, step, s->device->main);
  results_measure(&s->results);
  freezing_test(s);
  const bool steady = is_steady(loop), is_due = step == loop->next_checkpoint;
  stage_end(s->timings, s->device, s->device->main);
  s->ending = steady ? END_STEADY : has_finished(loop) ? END_FINISHED : END_STOPPED;
  loop->ended = s->ending != END_STOPPED || s->stop;
  loop->appends_row = loop->ended || step == loop->next_row;
  loop->appends_event = !loop->appends_row && step == loop->next_event;
  loop->next_event = events_next_step(loop->events, step);
  loop->awaits_flow = true;
  if (step == loop->next_row) loop->next_row = next_multiple(step, loop->n->history_every);
  loop->next_checkpoint = first_multiple(step + 1, loop->checkpoint_every);
  loop->measure_at = MIN(MIN(loop->next_row, loop->next_steady_test),
                         MIN(loop->n->steps, step + MOST_STEPS_UNWATCHED * solver_stride(s->solver)));
  loop->measure_at = MIN(loop->measure_at, freezing_next_test(s, step));
  loop->measure_at = MIN(loop->measure_at, MIN(loop->next_checkpoint, loop->next_event));
  if (s->checkpoint_path && step == s->checkpoint_step) return false;
  /* An existing checkpoint is renewed at the end, or else the next --resume would go back to it. */
  const bool is_cut_short =
      s->ending == END_STOPPED || (s->ending == END_FINISHED && case_measures_permeability(s->setup->c));
  loop->must_save = is_due || (loop->ended && (loop->checkpoint_every > 0 || is_cut_short));
  return loop->must_save || (loop->ended ? s->checkpoint_path != NULL : loop->autosave_is_due);
}

static void schedule_autosave(Loop *loop, double save_seconds) {
  const double given = loop->s->options.autosave_seconds;
  loop->autosave_at = clock_seconds() + (given > 0 ? given : MAX(AUTOSAVE_SECONDS, save_seconds / AUTOSAVE_SHARE));
  loop->autosave_is_due = false;
}

/* A checkpoint that nobody asked for must not end the run, if the disk has no room for it. */
static bool save(Loop *loop, Error *error) {
  const double start = clock_seconds();
  Error failure = {0};
  checkpoint_save(loop->s, loop->must_save ? error : &failure);
  schedule_autosave(loop, clock_seconds() - start);
  if (!error_ok(&failure) && !loop->autosave_has_failed)
    add_line(loop->s->setup->warnings, "the run went on without a checkpoint at t = %.6g s: %s",
             solver_time(loop->s->solver), failure.message);
  loop->autosave_has_failed |= !error_ok(&failure);
  return error_ok(error);
}

/* Does what is due at this step. Files are only written once the flow is known not to have diverged. */
static bool arrive(Loop *loop, Error *error) {
  Simulation *s = loop->s;
  const int64_t step = solver_step(s->solver);
  const bool saves = step == loop->measure_at && measure(loop);
  const bool writes = saves || loop->ended || step == outputs_next_step(s->outputs);
  if (writes) {
    sums_gather_flow(s->solver, TOTALS_FLOW);
    complete_row(loop, step, error);
    if (!synchronise(loop, error) || (saves && !save(loop, error))) return false;
  }
  if (loop->appends_row && (step >= loop->n->average_from || loop->ended)) outputs_accumulate(s->outputs);
  if (!writes) return true;
  append_row(loop, error);
  outputs_queue(s->outputs, loop->ended);
  return true;
}

bool time_loop(Simulation *s, Error *error) {
  const Numerics *n = &s->setup->numerics;
  const size_t allocations = s->device->allocations;
  const int64_t first = solver_step(s->solver);
  g_autoptr(Events) events = events_create(s->setup);
  Loop loop = {s,
               n,
               events,
               .measure_at = first,
               .steps_between_synchronisations = 1,
               .start = clock_seconds(),
               .report_at = clock_seconds() + REPORT_SECONDS / 2.0,
               .clipped = sums_clipped(s->solver)};
  /* On rows of the history where it can be, since those are measured anyway. */
  const double window = steady_window(s->setup);
  loop.steady_every = n->history_every < window ? ceil(window / n->history_every - 1e-6) * n->history_every : window;
  loop.checkpoint_every = s->setup->c->time.checkpoint_every / n->units.time_step;
  loop.next_row = first ? first_multiple(first, n->history_every) : 0;
  loop.next_steady_test = !s->steadiness.solver ? INT64_MAX : first ? first_multiple(first, loop.steady_every) : 0;
  loop.next_checkpoint = INT64_MAX;
  loop.next_event = first ? events_next_step(events, first - 1) : INT64_MAX;
  const bool may_shorten = time_step_may_shorten(s->setup->c);
  schedule_autosave(&loop, 0);
  Crowding crowding = crowding_begin(s->hardware.backend->is_host);
  while (arrive(&loop, error) && !loop.ended) {
    crowding_adapt(&crowding);
    const int64_t step = solver_step(s->solver),
                  next = MIN(MIN(loop.measure_at, outputs_next_step(s->outputs)),
                             MIN(step + loop.steps_between_synchronisations, may_shorten && !s->solver->frozen.since
                                                                                 ? compressibility_next_step(s->solver)
                                                                                 : INT64_MAX));
    solver_advance(s->solver, next, loop.measure_at, loop.awaits_flow);
    if (loop.awaits_flow && complete_row(&loop, step, error)) append_row(&loop, error);
    if (!synchronise(&loop, error) || (may_shorten && compressibility_record(s->solver)->exceeded_at > 0)) break;
  }
  crowding_end(&crowding);
  s->loop_allocations = s->device->allocations - allocations;
  return error_ok(error);
}
