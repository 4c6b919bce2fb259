/* `converge`: runs a case on three grids, and extrapolates each result to zero spacing. */
#include "analysis/series/extrapolation.h"
#include "app/commands.h"
#include "app/run.h"
#include "geometry/domain_box.h"
#include "run/output_folder.h"
#include "run/summary.h"

enum { GRIDS = 3, FINEST = GRIDS - 1 };

typedef struct {
  char *folder;
  double spacing[GRIDS];
  GPtrArray *settings; /* the user's, and then those that give the finer grids the first one's numerics */
  json_t *summary[GRIDS];
  bool stopped;
} Study;

/* Chooses the spacings nearest to the ratio that give every axis a whole number of cells. A tie goes to the cheaper
 * grid. */
static void choose_spacings(Study *study, const Setup *setup, double ratio) {
  int divisor = 0;
  for (int a = 0; a < setup->c->dimensions; a++)
    if (domain_size_is_fixed(setup->c, a)) divisor = common_divisor(divisor, setup->numerics.cells[a]);
  double parts = MAX(divisor, 1);
  for (int grid = 0; grid < GRIDS; grid++) {
    study->spacing[grid] = setup->c->domain.spacing * MAX(divisor, 1) / parts;
    parts = divisor ? MAX(parts + 1, ceil(parts * ratio - 0.5 - 1e-9)) : parts * ratio;
  }
}

/* Fixes the first grid's numerics for the others. Defaults depend on the spacing, and a change of model would pass for
 * an error of the grid. At a fixed tau the time step shrinks with the square of the spacing, so the compressibility
 * error is of second order too. */
static void hold_numerics(Study *study, const Simulation *s) {
  const Case *c = s->setup->c;
  const Numerics *n = &s->setup->numerics;
  json_t *chosen = summary_numerics(s);
  for (const char *const *key = (const char *const[]){"stencil", "collision", "turbulence", NULL}; *key; key++)
    add_line(study->settings, "numerics.%s=%s", *key, json_string_value(json_object_get(chosen, *key)));
  json_decref(chosen);
  add_line(study->settings, "numerics.wall_model=%s", n->wall_model ? "true" : "false");
  add_line(study->settings, "numerics.backscatter=%s", n->backscatter ? "true" : "false");
  for (guint i = 0; i < c->moving_bodies->len; i++) {
    const Body *body = case_moving_body(c, i);
    if (body->is_laminar && !wall_law_key(body->law))
      add_line(study->settings, "bodies.%s.wall_model=false", body->is.name);
  }
  for (guint i = 0; i < c->bodies->len; i++)
    if (case_body(c, i)->is_laminar) add_line(study->settings, "bodies.%s.wall_model=false", case_body(c, i)->is.name);
  for (guint i = 0; i < s->laid_grid->len; i++) add_line(study->settings, "%s", (char *)s->laid_grid->pdata[i]);
  add_line(study->settings, n->turbulence ? "numerics.lattice_velocity=%.17e" : "numerics.tau=%.17e",
           n->turbulence ? n->lattice_velocity : n->tau);
  if (node_given(c->root, "time.steps")) {
    add_line(study->settings, "time.end=%.17e", (double)n->steps * n->units.time_step);
    add_line(study->settings, "time.steps=");
  }
  g_autofree char *size = case_vector_text(c, vec_scale(vec_of_ints(n->cells), n->units.spacing));
  if (node_given(c->root, "domain.size")) add_line(study->settings, "domain.size=%s", size);
}

static char *grid_folder(const Study *study, int grid) { return g_strdup_printf("%s/grid%d", study->folder, grid + 1); }

static bool folders_are_free(const Study *study, const Case *c, const Options *o, const World *world, Error *error) {
  for (int grid = 0; grid < GRIDS && !o->force && !o->resume; grid++) {
    g_autofree char *folder = grid_folder(study, grid);
    if (!folder_has_no_checkpoint(world, folder, error)) return false;
  }
  return folder_prepare_study(world, study->folder, "converge", c, o->force, o->resume, error);
}

static bool run_grid(Study *study, int grid, Options options, const World *world, Progress *progress, Error *error) {
  g_autofree char *folder = grid_folder(study, grid);
  options.output = folder;
  if (grid) add_line(study->settings, "domain.spacing=%.17e", study->spacing[grid]);
  g_ptr_array_add(study->settings, NULL);
  options.overrides = (char **)study->settings->pdata;
  if (progress->prints) printf("%sGrid %d of %d\n", grid ? "\n" : "", grid + 1, GRIDS);
  g_auto(Job) job = {progress, .study_folder = study->folder};
  const bool prepared = job_prepare(&job, &options, world, false, error);
  g_ptr_array_set_size(study->settings, (int)study->settings->len - 1);
  if (!prepared) return false;
  if (grid == 0) {
    if (!folders_are_free(study, job.c, &options, world, error)) return false;
    choose_spacings(study, job.simulation->setup, options.ratio > 0 ? options.ratio : 1.5);
    hold_numerics(study, job.simulation);
  }
  if (!job_run(&job, error)) return false;
  study->stopped = job.simulation->ending == END_STOPPED;
  if (world_rank(world) == 0) study->summary[grid] = summary_json(job.simulation);
  return true;
}

static double statistic(const Study *study, int grid, const char *result, const char *which) {
  const json_t *value =
      json_object_get(json_object_get(json_object_get(study->summary[grid], "results"), result), which);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

static void extrapolate_result(const Study *study, const char *name, json_t *result, bool prints) {
  double means[GRIDS], errors[GRIDS];
  json_t *values = json_array();
  for (int grid = 0; grid < GRIDS; grid++) {
    means[grid] = statistic(study, grid, name, "mean");
    /* The grid's error is left out, since it is what the extrapolation estimates. */
    errors[grid] = statistic(study, grid, name, "error") - statistic(study, grid, name, "grid_error");
    json_array_append_new(values, json_number_or_null(means[grid]));
  }
  const Extrapolation e = extrapolate(study->spacing, means, errors);
  json_object_update_new(result,
                         json_pack("{so so so ss so}", "extrapolated", json_number_or_null(e.value), "order",
                                   json_number_or_null(e.order), "uncertainty", json_number_or_null(e.uncertainty),
                                   "convergence", trend_names[e.trend], "grids", values));
  if (!prints || (e.value == 0 && e.uncertainty == 0)) return;
  printf("  %-24s %13.7g ± %-8.2g %-6s ", name, e.value, e.uncertainty,
         json_string_value(json_object_get(result, "unit")));
  if (e.trend == TREND_MONOTONE)
    printf("order %.2f\n", e.order);
  else if (e.trend == TREND_FLAT)
    puts("the grids agree within their error bars");
  else
    printf("not monotone (%s), so this is the finest grid's\n", trend_names[e.trend]);
}

/* Writes the last grid's summary, with the extrapolation added to each result. If the study was stopped, the summary
 * has no results. */
static bool conclude(const Study *study, bool prints, Error *error) {
  int last = FINEST;
  while (!study->summary[last]) last--;
  json_t *summary = study->summary[last], *result;
  const double *h = study->spacing;
  if (study->stopped) json_object_clear(json_object_get(summary, "results"));
  if (prints && !study->stopped) printf("\nExtrapolated from spacings of %.4g, %.4g and %.4g m:\n", h[0], h[1], h[2]);
  const char *name;
  json_object_foreach(json_object_get(summary, "results"), name, result) {
    extrapolate_result(study, name, result, prints);
  }
  json_object_set_new(summary, "spacings", json_pack("[fff]", h[0], h[1], h[2]));
  json_object_set(summary, "case_hash", json_object_get(study->summary[0], "case_hash"));
  g_autofree char *path = g_build_filename(study->folder, "summary.json", NULL);
  return file_save_json(path, json_incref(summary), error);
}

bool command_converge(const Options *options, const World *world, Error *error) {
  if (!case_options_check(options, error)) return false;
  Progress progress = progress_create(world_rank(world) == 0 && !options->quiet, options->max_wall_seconds);
  Study study = {output_folder(options), .settings = lines_create()};
  for (char **setting = options->overrides; setting && *setting; setting++) add_line(study.settings, "%s", *setting);
  for (int grid = 0; grid < GRIDS && !study.stopped; grid++)
    if (!run_grid(&study, grid, *options, world, &progress, error)) break;
  if (error_ok(error) && world_rank(world) == 0) conclude(&study, progress.prints, error);
  for (int grid = 0; grid < GRIDS; grid++) json_decref(study.summary[grid]);
  g_ptr_array_unref(study.settings);
  g_free(study.folder);
  return error_ok(error);
}
