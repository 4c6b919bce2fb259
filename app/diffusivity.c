/* `diffusivity`: solves steady diffusion through a specimen's pores along each axis that they span. */
#include "app/commands.h"
#include "app/specimen.h"
#include "base/clock.h"
#include "output/concentration_files.h"
#include "run/output_folder.h"
#include "setup/build.h"
#include "solver/diffusion/pore_diffusion.h"

#define SECONDS_BETWEEN_LINES 10

typedef struct {
  Specimen *specimen;
  Setup *setup;
  Hardware hardware;
  double tolerance;
  json_t *earlier; /* on rank 0 of a run that resumes: the folder's summary, if it is for this specimen */
} Measurement;

typedef struct {
  char diffusivity[32], tortuosity[32], field[32], picture[32], axis[2];
} Names;

static Names names_of(int axis) {
  Names n = {.axis = {(char)('x' + axis)}};
  g_snprintf(n.diffusivity, sizeof n.diffusivity, "relative_diffusivity_%s", n.axis);
  g_snprintf(n.tortuosity, sizeof n.tortuosity, "tortuosity_factor_%s", n.axis);
  g_snprintf(n.field, sizeof n.field, "concentration_%s.vtk", n.axis);
  g_snprintf(n.picture, sizeof n.picture, "concentration_%s.png", n.axis);
  return n;
}

static bool prepare_folder(Measurement *m, Folder *folder, Error *error) {
  const Specimen *s = m->specimen;
  if (!folder_prepare_study(s->world, s->folder, "diffusivity", s->c, folder->force, folder->resume, error))
    return false;
  for (int axis = 0; axis < s->c->dimensions; axis++) {
    const Names n = names_of(axis);
    if (s->axes >> axis & 1 && !(folder_prepare_file(s->world, s->folder, n.field, folder->force, error) &&
                                 folder_prepare_file(s->world, s->folder, n.picture, folder->force, error)))
      return false;
  }
  g_autofree char *path = g_build_filename(s->folder, "summary.json", NULL);
  if (folder->resume && !folder->force && world_rank(s->world) == 0) m->earlier = json_load_file(path, 0, NULL);
  if (json_number_value(json_object_get(m->earlier, "tolerance")) != m->tolerance)
    json_decref(g_steal_pointer(&m->earlier));
  return folder_lock(folder, error);
}

static double earlier_result(const Measurement *m, const char *what, const char *member) {
  g_autofree char *name = g_strconcat("sample.", what, NULL);
  return json_number_value(json_object_get(json_object_get(json_object_get(m->earlier, "results"), name), member));
}

/* Takes an axis's results from the earlier summary, if it had converged. */
static bool recall(Measurement *m, const Names *n) {
  Specimen *s = m->specimen;
  const char *status = json_string_value(json_object_get(json_object_get(m->earlier, "runs"), n->axis));
  if (!world_any(s->world, !g_strcmp0(status, "steady"))) return false;
  for (const char *const *what = KEYS(n->diffusivity, n->tortuosity); *what; what++)
    specimen_put_result(s, *what, "", earlier_result(m, *what, "mean"), earlier_result(m, *what, "error"));
  json_object_set_new(s->runs, n->axis, json_string("steady"));
  if (s->progress.prints)
    printf("along %s: relative diffusivity %.5g, tortuosity factor %.5g, as it had converged already\n", n->axis,
           earlier_result(m, n->diffusivity, "mean"), earlier_result(m, n->tortuosity, "mean"));
  return true;
}

static bool watch(const PoreDiffusion *so_far, void *context) {
  Progress *progress = context;
  if (progress->prints && clock_seconds() > progress->last_printed + SECONDS_BETWEEN_LINES) {
    progress->last_printed = clock_seconds();
    printf("  iteration %d: relative diffusivity %.5g\n", so_far->iterations, so_far->relative_diffusivity);
    fflush(stdout);
  }
  return progress_asks_to_stop(progress) == STOP_NONE;
}

/* Returns false on an error, or if the solution was stopped. */
static bool solve_axis(Measurement *m, int axis, Error *error) {
  Specimen *s = m->specimen;
  const Names n = names_of(axis);
  if (specimen_porosity(s, 1 << axis) == 0) {
    specimen_put_result(s, n.diffusivity, "", 0, 0);
    return true;
  }
  if (recall(m, &n)) return true;
  const double start = s->progress.last_printed = clock_seconds();
  PoreDiffusion d;
  if (!pore_diffusion_solve(&d, m->setup->grids, &m->hardware, axis, m->tolerance, watch, &s->progress, error))
    return false;
  g_autofree float *concentration = d.concentration;
  const double tortuosity = specimen_porosity(s, 0) / d.relative_diffusivity, share = d.has_converged ? d.change : NAN;
  specimen_put_result(s, n.diffusivity, "", d.relative_diffusivity, share * d.relative_diffusivity);
  specimen_put_result(s, n.tortuosity, "", tortuosity, share * tortuosity);
  json_object_set_new(s->runs, n.axis, json_string(d.has_converged ? "steady" : "stopped"));
  if (s->progress.prints)
    printf("along %s: relative diffusivity %.5g, tortuosity factor %.5g, after %d iterations in %.3g s\n", n.axis,
           d.relative_diffusivity, tortuosity, d.iterations, clock_seconds() - start);
  fflush(stdout);
  g_autofree char *field = g_build_filename(s->folder, n.field, NULL),
                  *picture = g_build_filename(s->folder, n.picture, NULL);
  return concentration_files_write(m->setup, concentration, axis, field, picture, error) && d.has_converged;
}

static bool measure(Measurement *m, Error *error) {
  Specimen *s = m->specimen;
  g_auto(Folder) folder = folder_of(s->world, s->folder, s->options.force, s->options.resume);
  if (!specimen_has_only_voxels(s, error) || !specimen_read_tolerance(s, &m->tolerance, error)) return false;
  m->setup = specimen_find_pores(s, &m->hardware, error);
  if (!m->setup || !prepare_folder(m, &folder, error)) return false;
  for (int axis = 0; axis < s->c->dimensions; axis++)
    if (s->axes >> axis & 1 && !solve_axis(m, axis, error)) break;
  if (!error_ok(error) || world_rank(s->world) > 0) return error_ok(error);
  json_object_set_new(s->summary, "tolerance", json_real(m->tolerance));
  if (specimen_save_summary(s, error) && s->progress.prints) specimen_print_ending(s);
  return error_ok(error);
}

bool command_diffusivity(const Options *options, const World *world, Error *error) {
  g_auto(Specimen) specimen;
  Measurement m = {&specimen};
  if (specimen_open(&specimen, options, world, error)) measure(&m, error);
  json_decref(m.earlier);
  setup_free(m.setup);
  return error_ok(error);
}
