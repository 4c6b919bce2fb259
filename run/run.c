#include "run/run.h"

#include "analysis/grid_error.h"
#include "analysis/measure.h"
#include "analysis/series/cycles.h"
#include "base/clock.h"
#include "base/text.h"
#include "controls/compressibility.h"
#include "geometry/domain_box.h"
#include "numerics/time_step.h"
#include "output/geometry_files.h"
#include "run/answer.h"
#include "run/checkpoint.h"
#include "run/divergence.h"
#include "run/frozen_flow.h"
#include "run/identity.h"
#include "run/phases.h"
#include "run/pilot.h"
#include "run/report.h"
#include "run/summary.h"
#include "run/time_loop.h"
#include "setup/build.h"
#include "setup/checks/memory.h"
#include "setup/partition.h"
#include "solver/create.h"

#define MOST_DRIFT 0.01

static void tear_down(Simulation *s) {
  outputs_free(g_steal_pointer(&s->outputs));
  steadiness_free(&s->steadiness);
  steadiness_free(&s->flow_steadiness);
  results_free(&s->results);
  solver_free(g_steal_pointer(&s->solver));
  timings_free(g_steal_pointer(&s->timings));
  device_free(g_steal_pointer(&s->device));
}

/* Creates everything on the device. With `dry`, the same allocations are only counted. */
static bool build(Simulation *s, bool dry, Error *error) {
  const World *world = s->setup->world;
  tear_down(s);
  s->device = device_create(s->hardware.backend, s->hardware.device, dry);
  s->device->is_crowded = s->hardware.is_crowded;
  size_t grid_steps = 0;
  FOR_EACH_GRID(grid, s->setup) grid_steps += (size_t)1 << grid->numerics.level;
  if (s->options.timings) s->timings = timings_create(s->device, world, s->options.folder, grid_steps);
  s->solver = solver_create(s->setup, s->device, s->slabs, s->timings);
  s->measure_timer = timings_add_stage(s->timings, "results");
  results_create(&s->results, s->solver, s->options.folder, error);
  if (!world_agree(world, error)) return false;
  if (s->setup->c->time.steady > 0) s->steadiness = steadiness_create(s->solver, "steady", true);
  if (flow_may_freeze(s->setup)) s->flow_steadiness = steadiness_create(s->solver, "freezing", false);
  s->outputs = outputs_create(s->solver, s->options.folder, s->options.async_writer, error);
  divergence_prepare(s->solver);
  device_allocate_scratch(s->device);
  device_finish(s->device, error);
  uint64_t *total = dry ? &s->predicted_bytes : &s->bytes;
  *total = s->device->bytes;
  world_sum(world, total, 1);
  return world_agree(world, error);
}

/* Moments get two copies if they fit, and otherwise the fewest slabs that do. */
static bool plan_memory(Simulation *s, Error *error) {
  static const int slab_choices[] = {0, 5, 16, 64};
  Case *c = s->setup->c;
  const Variant variant = s->setup->numerics.variant;
  const bool moments = variant.storage == STORAGE_MOMENTS,
             given = node_given(c->root, "numerics.buffers") || c->needs.phase;
  const int first = c->numerics.buffers == BUFFERS_SHARED,
            last = moments && (first || !given) ? (int)G_N_ELEMENTS(slab_choices) - 1 : first;
  const double room = (double)s->hardware.memory - (s->hardware.backend->is_host ? setup_host_bytes(s->setup) : 0);
  for (int choice = first; choice <= last; choice++) {
    s->slabs = slab_choices[choice];
    if (!build(s, true, error)) return false;
    if (world_any(s->setup->world, (double)s->device->bytes > room)) continue;
    if (s->slabs && !given) add_line(s->setup->reasons, "shared buffers: two copies of the moments would not fit");
    return true;
  }
  Error refusal = {0};
  refuse_for_memory(s->setup, world_max(s->setup->world, (double)s->device->bytes), -world_max(s->setup->world, -room),
                    hardware_memory_name(&s->hardware),
                    moments && !last && !c->needs.phase ? "fewer running means, buffers = \"shared\", "
                                                        : "fewer running means, ",
                    &refusal);
  if (!s->hardware.only_planning) return error_set(error, refusal.status, "%s", refusal.message);
  add_line(s->setup->warnings, "a run here would be refused: %s", refusal.message);
  return true;
}

static bool set_up(Simulation *s, Case *c, const World *world, Error *error) {
  Setup *setup = setup_create(c, world, &s->hardware, error);
  if (!setup) return false;
  tear_down(s);
  setup_free(s->setup);
  s->setup = setup;
  budget_explain(s->laid_grid, setup->reasons, setup->warnings);
  if (!plan_memory(s, error)) return false;
  if (world_rank(world) == 0) {
    json_decref(s->identity);
    s->identity = case_identity(c);
    s->fingerprint = case_fingerprint(c);
  }
  s->first_step = s->stable_step = s->checkpoint_step;
  if (*s->hardware.warning) add_line(s->setup->warnings, "%s", s->hardware.warning);
  return true;
}

Simulation *simulation_create(Case *c, const World *world, Hardware hardware, RunOptions options, Error *error) {
  g_autoptr(Simulation) s = g_new0(Simulation, 1);
  const double start = clock_seconds();
  s->options = options;
  s->hardware = hardware;
  s->folder = folder_of(world, options.folder, options.force, options.resume);
  s->laid_grid = lines_create();
  g_autoptr(GArray) shear = case_has_budget(c) ? pilot_find_shear(c, world) : NULL;
  if (!shear || budget_lay_grid(c, shear, s->laid_grid, error)) domain_fit(c, error);
  if (!world_agree(world, error)) return NULL;
  if (options.resume && !(folder_lock(&s->folder, error) && checkpoint_find(s, c, world, error))) return NULL;
  if (!set_up(s, c, world, error)) return NULL;
  s->setup_seconds = clock_seconds() - start;
  return g_steal_pointer(&s);
}

void simulation_free(Simulation *s) {
  if (!s) return;
  tear_down(s);
  setup_free(s->setup);
  folder_close(&s->folder);
  g_ptr_array_unref(s->laid_grid);
  json_decref(s->identity);
  json_decref(s->divergence);
  g_free(s->checkpoint_path);
  g_free(s->timing_table);
  g_free(s);
}

bool simulation_start(Simulation *s, Error *error) {
  const double start = clock_seconds();
  const bool started =
      build(s, false, error) && (s->checkpoint_path ? checkpoint_load(s, error) : solver_start(s->solver, NULL, error));
  if (started && communicator_ipc_is_faulty(s->solver->lattices->halo))
    add_line(s->setup->warnings, "a trial copy between two cards brought wrong bytes, so halos go through the host; "
                                 "turn the machine's IOMMU off to copy them directly");
  if (started && !s->hardware.only_planning) partition_meshes(s->setup);
  s->setup_seconds += clock_seconds() - start;
  return started;
}

void simulation_note_clipping(Simulation *s) {
  s->clipped = sums_clipped(s->solver);
  if (s->clipped)
    add_line(s->setup->warnings,
             "cells left the range of 16 bits %" G_GUINT64_FORMAT
             " times, and were held at its edge; raise reference.velocity to the flow's real peak, or use precision = "
             "\"fp32\"",
             s->clipped);
}

/* Warns of a result that still drifts. A run with no body and no averaging time of its own is exempt, since it may well
 * be meant to change. So is one with a phase, whose answer tells which results have not settled. */
static void note_drift(Simulation *s) {
  const Case *c = s->setup->c;
  const bool wants_means = node_given(c->root, "time.average_from") || c->bodies->len ||
                           numerics_holds_velocity(&s->solver->setup->numerics);
  if (s->ending != END_FINISHED || c->period > 0 || case_measures_permeability(c) || c->needs.phase || !wants_means ||
      world_rank(s->setup->world) > 0)
    return;
  const guint count = s->results.results->len;
  g_autofree Statistics *of = g_new(Statistics, count);
  g_autofree double *largest = g_new(double, count);
  for (guint i = 0; i < count; i++) {
    of[i] = simulation_statistics(s, i);
    largest[i] = fmax(fabs(of[i].min), fabs(of[i].max));
  }
  double worst = MOST_DRIFT;
  guint drifter = count;
  for (guint i = 0; i < count; i++) {
    const double scale = results_scale(&s->results, i, largest);
    const bool is_place =
        text_matches("^(m|degrees)$", results_at(&s->results, i)->unit); /* a body may roll on for ever */
    if (result_is_of_surroundings(c, results_at(&s->results, i)->name)) continue;
    if (is_place || results_at(&s->results, i)->is_derived || fabs(of[i].drift) <= worst * scale) continue;
    worst = fabs(of[i].drift) / scale;
    drifter = i;
  }
  if (drifter < count)
    add_line(s->setup->warnings,
             "%s still drifts, by %.2g about a mean of %.4g, which widens its error; raise time.end and "
             "time.average_from",
             results_at(&s->results, drifter)->name, of[drifter].drift, of[drifter].mean);
}

static void note_repetition(Simulation *s) {
  const Case *c = s->setup->c;
  double share;
  const size_t worst = cycle_worst(&s->results, &share);
  if (s->ending != END_FINISHED) return;
  if (node_given(c->root, "time.steady") && s->stepped)
    add_line(s->setup->warnings, "the run reached its end before it was steady; raise time.end, and add --resume");
  if (case_measures_permeability(c) && s->stepped)
    add_line(s->setup->warnings, "the permeability has not converged; raise time.steps, and add --resume");
  if (worst < s->results.results->len && share > MOST_DRIFT)
    add_line(s->setup->warnings,
             "%s still differs by %.3g%% from the cycle before; run more cycles, unless the flow is turbulent",
             results_at(&s->results, worst)->name, 100 * share);
}

static bool prepare_folder(Simulation *s, Error *error) {
  const World *world = s->setup->world;
  if (!folder_prepare(&s->folder, s->setup, s->outputs, s->options.timings, s->checkpoint_path, error)) return false;
  if (s->options.study_folder) folder_forget_summary(world, s->options.study_folder);
  if (world_rank(world) == 0) results_begin_file(&s->results, error);
  return world_agree(world, error);
}

/* Returns whether the time loop ended because its time step was too long. A divergence counts if the flow was too fast
 * at the last check before it. */
static bool needs_shorter_step(const Simulation *s, const Error *error) {
  const PeakRecord *peaks = compressibility_record(s->solver);
  if (!time_step_may_shorten(s->setup->c)) return false;
  if (s->ending == END_DIVERGED) return compressibility_spoils(&s->setup->numerics, peaks->last);
  return error_ok(error) && peaks->exceeded_at > 0;
}

/* Sets the case up again with a shorter time step. The run restarts from t = 0, since the earlier steps were spoilt
 * too, and so the result depends on the case alone. */
static bool begin_again(Simulation *s, Error *error) {
  Case *c = s->setup->c;
  const World *world = s->setup->world;
  const PeakRecord *peaks = compressibility_record(s->solver);
  const Units *units = &s->setup->numerics.units;
  time_step_limit_by_run(c, units, peaks->last, peaks->last_step * units->time_step);
  *error = (Error){0};
  outputs_finish(s->outputs, error);
  g_clear_pointer(&s->checkpoint_path, g_free);
  s->checkpoint_step = s->stepped = 0;
  s->ending = END_CHECKED;
  return world_agree(world, error) && set_up(s, c, world, error);
}

static void note_compressibility(Simulation *s) {
  const PeakRecord *peaks = compressibility_record(s->solver);
  if (peaks->exceeded_at == 0 || s->ending == END_DIVERGED) return;
  add_line(s->setup->warnings, "the flow reached Mach %.2g on the lattice, whose density changed by %.0f%%; %s",
           peaks->most.speed * sqrt(3), 100 * peaks->most.excess,
           time_step_is_fixed(s->setup->c)
               ? "take out numerics.tau or numerics.lattice_velocity, to let the time step follow the flow"
               : "a shorter time step did not help, so look for a flow that runs away");
}

static void write_tables(const Simulation *s, Error *error) {
  phases_write(&s->results, s->options.folder, error);
  FOR_EACH_USED_MODEL(row, s->setup->grids) {
    const char *name = models[row]->table_name ? models[row]->table_name(s->setup->c) : NULL;
    g_autofree char *path = name ? g_build_filename(s->options.folder, name, NULL) : NULL;
    if (path) models[row]->write_table(&s->results, path, error);
  }
}

bool simulation_run(Simulation *s, Error *error) {
  const World *world = s->setup->world;
  if (!folder_admits_run(&s->folder, s->setup->c, s->checkpoint_path, error)) return false;
  for (;;) {
    if (!simulation_start(s, error) || !prepare_folder(s, error)) return false;
    time_loop(s, error);
    if (!needs_shorter_step(s, error)) break;
    if (!begin_again(s, error)) return false;
  }
  compressibility_finish(s->solver);
  note_compressibility(s);
  simulation_note_clipping(s);
  if (s->ending == END_FINISHED || s->ending == END_STEADY) s->grid_error = grid_error_estimate(&s->results);
  FOR_EACH_USED_MODEL(row, s->setup->grids)
    if (models[row]->review && (s->ending == END_FINISHED || s->ending == END_STEADY)) models[row]->review(s->solver);
  note_drift(s);
  note_repetition(s);
  outputs_finish(s->outputs, error);
  s->timing_table = timings_finish(s->timings, error);
  if (s->ending == END_DIVERGED) divergence_trace(s, error);
  s->mean_excess = sums_density(s->solver).mean;
  s->state_hash = sums_state_hash(s->solver);
  device_finish(s->device, error);
  /* Even after an error, what was measured is written if it can be. */
  if (!world_agree(world, error) && s->ending != END_DIVERGED) s->ending = END_STOPPED;
  s->failure = *error;
  if (world_rank(world) == 0) {
    csv_flush(&s->results.csv, error);
    write_tables(s, error);
    if (summary_write(s, error)) report_write(s, false, error);
  }
  folder_close(&s->folder);
  return world_agree(world, error);
}

bool simulation_check(Simulation *s, Error *error) {
  s->ending = END_CHECKED;
  bool keeps_summary = false;
  if (!folder_prepare_check(&s->folder, s->setup->c, s->checkpoint_path, &keeps_summary, error) ||
      !geometry_files_write(s->setup, s->options.folder, error))
    return false;
  if (world_rank(s->setup->world) == 0 && !keeps_summary) summary_write(s, error);
  return world_agree(s->setup->world, error);
}
