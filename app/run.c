/* The commands that take a case: `run` and `check`. */
#include "analysis/summary.h"
#include "app/commands.h"
#include "app/progress.h"

static char *output_folder(const Options *options) {
  if (options->output) return g_strdup(options->output);
  g_autofree char *name = g_path_get_basename(options->argument);
  char *extension = strrchr(name, '.');
  if (extension && extension != name) *extension = '\0';
  return g_strconcat(name, ".out", NULL);
}

static double from_environment(const char *name) {
  return g_getenv(name) ? MAX(0, g_ascii_strtod(g_getenv(name), NULL)) : 0;
}

static RunOptions run_options(const Options *options, const char *folder, Progress *progress) {
  const SnapshotOptions snapshots = {(size_t)from_environment("WHORL_SNAPSHOT_BYTES"),
                                     from_environment("WHORL_WRITER_DELAY"), from_environment("WHORL_SYNCHRONOUS") > 0};
  return (RunOptions){folder, options->force, options->resume, options->timings, snapshots, progress_report, progress};
}

/* A step is bound by memory: it moves a cell's state twice, at about four fifths of what such hardware delivers. Small
 * blocks are bound by launches instead. */
static double expected_seconds(const Simulation *s) {
  const Numerics *n = &s->setup->numerics;
  const int ranks = world_size(s->setup->world);
  const double bandwidth = s->hardware.bandwidth * ranks / s->hardware.sharers;
  const double slowdown = s->hardware.backend->is_host && n->variant.storage == STORAGE_MOMENTS ? 4 : 1;
  return (double)(n->steps - s->first_step) *
         (1e-5 + slowdown * numerics_cells(n) * (double)(2 * numerics_state_bytes(n) + 1) / (0.8 * bandwidth));
}

static bool check(Simulation *s, bool prints, Error *error) {
  if (!simulation_check(s, error)) return false;
  if (!prints) return true;
  printf("%-9s roughly %s\n", "run time", duration_text(expected_seconds(s)).text);
  print_results(s);
  printf("Look at %s/geometry.png, or open geometry.vtk in ParaView.\n", s->options.folder);
  return true;
}

static bool run(Simulation *s, Progress *progress, Error *error) {
  const guint warned = s->setup->warnings->len;
  simulation_run(s, error);
  progress_end(progress);
  if (world_rank(s->setup->world) == 0) print_warnings(s, warned);
  if (!error_ok(error) || !progress->prints) return error_ok(error);
  printf("%s at t = %.6g s: %" G_GINT64_FORMAT " steps in %s at %.0f MLUPS, after %s of set-up\n",
         ending_names[s->ending], solver_time(s->solver), s->stepped, duration_text(s->loop_seconds).text,
         simulation_mlups(s), duration_text(s->setup_seconds).text);
  print_results(s);
  if (s->timing_table) fputs(s->timing_table, stdout);
  if (s->ending == END_STOPPED) printf("Add --resume to go on from %s.\n", s->checkpoint_path);
  printf("Open %s/report.html in a browser%s.\n", s->options.folder,
         s->setup->c->final ? ", or final.vtk in ParaView" : "");
  return true;
}

static bool run_or_check(const Options *options, const World *world, bool only_check, Error *error) {
  if (!options->argument)
    return error_set(error, STATUS_BAD_INPUT, "no case file was given; write `whorl %s CASE`", options->command);
  if (options->cells || options->bench_case || options->json)
    return error_set(error, STATUS_BAD_INPUT, "--cells, --case and --json belong to `whorl bench`; remove them");
  const bool prints = world_rank(world) == 0 && !options->quiet;
  Progress progress = progress_create(prints, options->max_wall_seconds);
  g_autoptr(Case) c = case_load(options->argument, options->overrides, error);
  Hardware hardware;
  if (!world_agree(world, error) || !hardware_choose(&hardware, world, options->backend, only_check, error))
    return false;
  g_autofree char *folder = output_folder(options);
  g_autoptr(Simulation) s = simulation_create(c, world, hardware, run_options(options, folder, &progress), error);
  if (!s) return false;
  if (prints) print_setup(s, only_check);
  if (world_rank(world) == 0) print_warnings(s, 0);
  return only_check ? check(s, prints, error) : run(s, &progress, error);
}

bool command_run(const Options *options, const World *world, Error *error) {
  return run_or_check(options, world, false, error);
}
bool command_check(const Options *options, const World *world, Error *error) {
  return run_or_check(options, world, true, error);
}
