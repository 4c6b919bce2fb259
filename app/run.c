#include "app/run.h"

#include "app/commands.h"
#include "base/clock.h"
#include "case/read.h"
#include "run/frozen_flow.h"
#include "run/run.h"
#include "run/summary.h"
#include "solver/step.h"

char *output_folder(const Options *options) {
  if (options->output) return g_strdup(options->output);
  g_autofree char *name = g_path_get_basename(options->argument);
  if (g_str_has_suffix(name, ".gz")) name[strlen(name) - 3] = '\0';
  char *extension = strrchr(name, '.');
  if (extension && extension != name) *extension = '\0';
  return g_strconcat(name, ".out", NULL);
}

char *study_folder(const Options *options) {
  g_autofree char *usual = output_folder(options);
  if (options->output) return g_steal_pointer(&usual);
  return g_strdup_printf("%.*s_%s.out", (int)(strlen(usual) - strlen(".out")), usual, options->command);
}

json_t *finished_summary(const Options *options, const char *folder, const Case *c, Error *error) {
  g_auto(EarlierRun) earlier = earlier_run_read(folder, false);
  const json_t *then = json_object_get(earlier.mark, "settings");
  if (options->force || !then) return NULL;
  json_t *now = case_settings(c);
  g_autofree char *differs = settings_difference(then, now, "^numerics\\.(storage|buffers)");
  json_decref(now);
  if (differs)
    error_set(error, STATUS_BAD_INPUT,
              "%s holds the results of a different case (%s differs); add --force to run all anew, or choose another "
              "--output",
              folder, differs);
  const bool has_ended = g_strv_contains(KEYS("finished", "steady", "diverged"), earlier_run_status(&earlier));
  return has_ended ? json_incref(earlier.summary) : NULL;
}

static double from_environment(const char *name) {
  return g_getenv(name) ? MAX(0, g_ascii_strtod(g_getenv(name), NULL)) : 0;
}

static Stop watch(const Simulation *s, void *context) {
  const Job *job = context;
  const Stop own = progress_report(s, job->progress);
  const Stop shared = job->between_steps ? job->between_steps(job->context) : STOP_NONE;
  return own ? own : shared;
}

static RunOptions run_options(const Options *options, Job *job) {
  const AsyncWriterOptions async_writer = {(size_t)from_environment("WHORL_SNAPSHOT_BYTES"),
                                           from_environment("WHORL_WRITER_DELAY"),
                                           from_environment("WHORL_SYNCHRONOUS") > 0};
  return (RunOptions){.folder = job->folder,
                      .force = options->force,
                      .resume = options->resume,
                      .timings = options->timings,
                      .async_writer = async_writer,
                      .progress = watch,
                      .context = job,
                      .study_folder = job->study_folder,
                      .autosave_seconds = from_environment("WHORL_AUTOSAVE_SECONDS")};
}

#define LINK_BYTES 150.0 /* the cost of a link, as bytes of memory traffic */
#define MOST_TIMED_BYTES 2e9
#define LEAST_TIMED_SECONDS 0.05
#define TIMED_SECONDS 0.1

/* A step is bound by memory: it moves a cell's state twice, at about four fifths of what such hardware delivers. Small
 * blocks are bound by launches instead. */
static double modelled_step_seconds(const Simulation *s) {
  const Numerics *n = &s->setup->numerics;
  const int ranks = world_size(s->setup->world);
  const double bandwidth = s->hardware.bandwidth * ranks / s->hardware.sharers;
  const double slowdown = s->hardware.backend->is_host && n->variant.storage == STORAGE_MOMENTS ? 2 : 1;
  const double per_cell = slowdown * (double)(2 * numerics_state_bytes(n) + 1) / (0.8 * bandwidth);
  double per_step = 0;
  FOR_EACH_GRID(each, s->setup) {
    const Grid *grid = each->voxels.grid;
    per_step += grid_is_unrefined(grid)
                    ? 1e-5 + per_cell * (numerics_is_sparse(n) ? (s->hardware.backend->is_host ? 5 : 1.5) *
                                                                     (double)each->voxels.fluid_cells
                                                               : numerics_cells(n))
                    : ldexp(4e-5 + per_cell * grid->live.cells, grid->level);
    per_step +=
        ldexp(LINK_BYTES * world_max(s->setup->world, each->voxels.link_count) * ranks / bandwidth, grid->level);
  }
  return per_step * (1 + 0.5 * setup_transported_fields(s->setup));
}

/* Returns the expected seconds per step. On a CPU, the model fails for a case that fits in the caches or has many
 * walls, so a few steps are timed if that is cheap. */
static double step_seconds(Simulation *s) {
  const double modelled = modelled_step_seconds(s);
  if (!s->hardware.backend->is_host || (double)s->predicted_bytes > MOST_TIMED_BYTES || modelled > 0.5 ||
      (double)s->setup->numerics.steps * modelled < LEAST_TIMED_SECONDS ||
      world_any(s->setup->world, (double)s->device->bytes > 0.5 * (double)s->hardware.memory) ||
      !simulation_start(s, &(Error){0}))
    return modelled;
  double seconds = 0;
  int64_t steps = 1;
  while (seconds < TIMED_SECONDS && solver_step(s->solver) + 2 * steps <= s->setup->numerics.steps) {
    const double start = clock_seconds();
    steps *= 2;
    solver_advance(s->solver, solver_step(s->solver) + steps, solver_step(s->solver) + steps, false);
    seconds = world_max(s->setup->world, clock_seconds() - start);
  }
  return seconds > 0 ? seconds / (double)steps : modelled;
}

static bool check(Simulation *s, bool prints, Error *error) {
  if (!simulation_check(s, error)) return false;
  const double seconds =
      (double)(s->setup->numerics.steps - s->first_step) * (world_any(s->setup->world, prints) ? step_seconds(s) : 0);
  if (!prints) return true;
  printf("%-9s roughly %s\n", "run time", duration_text(seconds).text);
  print_results(s);
  printf("Look at %s/%sgeometry.png, or open geometry.vtk in ParaView.\n", s->options.folder,
         s->setup->c->passage ? "passage.png and " : "");
  return true;
}

bool job_run(Job *job, Error *error) {
  Simulation *s = job->simulation;
  Progress *progress = job->progress;
  simulation_run(s, error);
  progress->stop = s->stop;
  progress_end(progress);
  if (job->is_silent) return error_ok(error);
  if (world_rank(s->setup->world) == 0) print_warnings(s, job->warned);
  if (!error_ok(error) || !progress->prints) return error_ok(error);
  printf("%s at t = %.6g s: %" G_GINT64_FORMAT " steps in %s at %.0f MLUPS, after %s of set-up\n",
         ending_names[s->ending], solver_time(s->solver), s->stepped, duration_text(s->loop_seconds).text,
         simulation_mlups(s), duration_text(s->setup_seconds).text);
  g_autofree char *frozen = freezing_text(s->solver);
  if (frozen && !job->is_brief) puts(frozen);
  if (!job->is_brief) print_results(s);
  if (s->timing_table) fputs(s->timing_table, stdout);
  if (s->ending == END_STOPPED) printf("Add --resume to go on from %s.\n", s->checkpoint_path);
  printf("Open %s/report.html in a browser%s.\n", s->options.folder,
         s->setup->c->final ? ", or final.vtk in ParaView" : "");
  return true;
}

bool case_options_check(const Options *options, Error *error) {
  if (!options->argument)
    return error_set(error, STATUS_BAD_INPUT, "no case file was given; write `whorl %s CASE`", options->command);
  return true;
}

bool job_prepare(Job *job, const Options *options, const World *world, bool only_check, Error *error) {
  Hardware hardware;
  if (!job->c) job->c = case_load(options->argument, options->overrides, error);
  if (job->hardware) hardware = *job->hardware;
  if (!world_agree(world, error) ||
      (!job->hardware && !hardware_choose(&hardware, world, options->backend, only_check, error)))
    return false;
  hardware.planned_ranks = (int)options->ranks;
  job->folder = output_folder(options);
  job->simulation = simulation_create(job->c, world, hardware, run_options(options, job), error);
  if (!job->simulation || job->is_silent) return job->simulation;
  if (job->progress->prints) print_setup(job->simulation, only_check);
  if (world_rank(world) == 0) print_warnings(job->simulation, 0);
  job->warned = job->simulation->setup->warnings->len;
  return true;
}

void job_free(Job *job) {
  simulation_free(job->simulation);
  case_free(job->c);
  g_free(job->folder);
}

static bool run_or_check(const Options *options, const World *world, bool only_check, Error *error) {
  if (!case_options_check(options, error)) return false;
  Progress progress = progress_create(world_rank(world) == 0 && !options->quiet, options->max_wall_seconds);
  g_auto(Job) job = {&progress};
  if (!job_prepare(&job, options, world, only_check, error)) return false;
  return only_check ? check(job.simulation, progress.prints, error) : job_run(&job, error);
}

bool command_run(const Options *options, const World *world, Error *error) {
  return run_or_check(options, world, false, error);
}
bool command_check(const Options *options, const World *world, Error *error) {
  return run_or_check(options, world, true, error);
}
