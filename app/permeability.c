/* `permeability`: finds a specimen's pores, and runs a case with the key `sample` along each axis that they span. */
#include "app/commands.h"
#include "app/run.h"
#include "app/scan_case.h"
#include "case/model.h"
#include "case/override.h"
#include "case/read.h"
#include "case/syntax.h"
#include "geometry/domain_box.h"
#include "run/identity.h"
#include "run/output_folder.h"
#include "run/summary.h"
#include "setup/build.h"

#define MILLIDARCY 9.869233e-16
#define VISCOSITY 1e-6 /* that of water; the result does not depend on it */
#define PORE_REYNOLDS 1e-3

typedef struct {
  Options options;
  const World *world;
  Progress progress;
  bool is_case;        /* the argument is a case file rather than a scan */
  GPtrArray *settings; /* the settings that complete the case; the user's own come after them */
  int axes;            /* a bit for each axis that was asked for */
  char *folder;
  Case *c; /* the case without the settings of any one axis */
  Pores pores;
  int cells[3];
  double wall_area; /* in cell faces */
  json_t *summary, *results, *runs;
  uint64_t fingerprint;
  bool sets_tau, stopped;
} Measurement;

/* Loads the case with the settings of one run, `more`, which end with NULL. If `more` is NULL, the key `sample` is left
 * out. */
static Case *load_case(const Measurement *m, char *const *more, Error *error) {
  g_autoptr(GPtrArray) first = g_ptr_array_new(), last = g_ptr_array_new_null_terminated(32, NULL, true);
  for (char **own = m->options.overrides; own && *own; own++) g_ptr_array_add(last, *own);
  if (!more) g_ptr_array_add(last, "sample=");
  g_ptr_array_extend(first, m->settings, NULL, NULL);
  for (; more && *more; more++) g_ptr_array_add(first, *more);
  g_autoptr(Node) root =
      m->is_case ? syntax_read_file(m->options.argument, error) : syntax_read_text(m->options.argument, "", error);
  if (root) tree_respell_keys(root, case_keys(), error);
  /* These settings get no number, so that an error message counts the user's own from 1. */
  for (guint i = 0; i < first->len && error_ok(error); i++) tree_override(root, first->pdata[i], 0, error);
  Case *c = error_ok(error) ? case_from_tree(g_steal_pointer(&root), (char **)last->pdata, error) : NULL;
  if (c) domain_fit(c, error);
  if (!world_agree(m->world, error)) g_clear_pointer(&c, case_free);
  return c;
}

static bool parse_axes(Measurement *m, Error *error) {
  const char *text = m->options.scan.axis ? m->options.scan.axis : "all";
  m->axes = (1 << m->c->dimensions) - 1;
  if (!g_ascii_strcasecmp(text, "all")) return true;
  m->axes &= g_regex_match_simple("^[xyz]$", text, G_REGEX_CASELESS, 0) ? 1 << (g_ascii_tolower(*text) - 'x') : 0;
  return m->axes || error_set(error, STATUS_BAD_INPUT, "--axis %s is no axis of this sample; write %s or all", text,
                              m->c->dimensions == 2 ? "x, y" : "x, y, z");
}

/* Returns the wall area in cell faces. A surface of voxels has one and a half times the area of the smooth one. */
static double measure_walls(const Setup *setup) {
  const Block *block = &setup->grids->voxels.block;
  const uint8_t *mask = setup->grids->voxels.mask;
  uint64_t faces = 0;
#pragma omp parallel for reduction(+ : faces)
  for (int z = 0; z < block->size[2]; z++)
    for (int y = 0; y < block->size[1]; y++)
      for (int x = 0; x < block->size[0]; x++)
        for (int face = 0; face < 2 * setup->c->dimensions && mask_is_fluid(mask[block_index(block, x, y, z)]);
             face++) {
          int next[3] = {x, y, z};
          next[face / 2] += face % 2 ? 1 : -1;
          faces += block_global_coordinate(block, face / 2, next[face / 2]) < 0 ||
                   !mask_is_fluid(mask[block_index(block, next[0], next[1], next[2])]);
        }
  world_sum(setup->world, &faces, 1);
  return (double)faces / 1.5;
}

static void put_result(Measurement *m, const char *what, const char *unit, double value) {
  g_autofree char *name = g_strconcat("sample.", what, NULL);
  json_object_set_new(m->results, name,
                      json_pack("{sf sf sf sf sf sn sf ss}", "last", value, "mean", value, "error", 0.0, "min", value,
                                "max", value, "frequency", "drift", 0.0, "unit", unit));
}

static double porosity(const Measurement *m, int axes) {
  return (double)pores_spanning(&m->pores, axes) / box_cells(box_of_domain(m->cells));
}

/* Prints the geometry's warnings when no run follows to give them. They may explain why nothing percolates. */
static void warn_of_geometry(Measurement *m, const Units *units) {
  g_autoptr(GPtrArray) warnings = lines_create();
  scene_free(scene_create(m->c, units, warnings, &(Error){0}));
  for (guint i = 0; i < warnings->len; i++) {
    fprintf(stderr, "warning: %s\n", (char *)warnings->pdata[i]);
    json_array_append_new(json_object_get(m->summary, "warnings"), json_string(warnings->pdata[i]));
  }
}

static bool analyse_pores(Measurement *m, Error *error) {
  Hardware hardware;
  if (!hardware_choose(&hardware, m->world, m->options.backend, false, error)) return false;
  Setup *setup = setup_create_mask(m->c, m->world, &hardware, error);
  if (!setup) return false;
  m->pores = setup->grids->pores;
  m->wall_area = measure_walls(setup);
  memcpy(m->cells, setup->numerics.cells, sizeof m->cells);
  const Units units = setup->numerics.units;
  setup_free(setup);
  if (porosity(m, 0) == 0)
    return error_set(error, STATUS_BAD_INPUT, "%s: no cell is pore; check `pore` or `threshold`, and the bodies' sizes",
                     m->options.argument);
  m->summary = json_pack("{ss ss si s[iii] s[]}", "version", WHORL_VERSION, "backend", hardware.backend->name, "ranks",
                         world_size(m->world), "cells", m->cells[0], m->cells[1], m->cells[2], "warnings");
  if (porosity(m, m->axes) == 0 && world_rank(m->world) == 0) warn_of_geometry(m, &units);
  put_result(m, "porosity", "", porosity(m, 0));
  put_result(m, "connected_porosity", "", porosity(m, m->axes));
  if (m->progress.prints)
    printf("sample    %d x %d x %d cells: porosity %.6f, connected porosity %.6f\n", m->cells[0], m->cells[1],
           m->cells[2], porosity(m, 0), porosity(m, m->axes));
  for (int axis = 0; axis < m->c->dimensions; axis++) {
    g_autofree char *name = g_strdup_printf("connected_porosity_%c", 'x' + axis);
    put_result(m, name, "", porosity(m, 1 << axis));
    if (!(m->axes >> axis & 1) || porosity(m, 1 << axis) > 0) continue;
    if (m->progress.prints)
      printf("          It does not percolate along %c: no pore spans it, so the permeability is 0.\n", 'x' + axis);
    for (int along = 0; along < m->c->dimensions; along++)
      if (along == axis || (m->c->domain.periodic >> axis & m->c->domain.periodic >> along & 1))
        put_result(m, (char[]){'k', (char)('x' + along), (char)('x' + axis), '\0'}, "m²", 0);
  }
  fflush(stdout);
  return m->wall_area > 0 ||
         error_set(error, STATUS_BAD_INPUT, "%s: nothing holds the flow back; add a body", m->options.argument);
}

/* The acceleration follows from Kozeny and Carman's estimate, so that the flow creeps. The lattice viscosity is the one
 * at which the flow in the pores settles as fast as the pressure along the specimen does. */
static GPtrArray *settings_for_axis(const Measurement *m, int axis) {
  const double radius = (double)pores_spanning(&m->pores, 0) / m->wall_area, spacing = m->c->domain.spacing;
  const double length = m->cells[axis] / (m->c->domain.periodic >> axis & 1 ? 2.0 : 1.0);
  const double speed = PORE_REYNOLDS * m->c->fluid.kinematic_viscosity / (radius * spacing);
  Vec acceleration = vec(0, 0, 0);
  acceleration.at[axis] = 5 * m->c->fluid.kinematic_viscosity * speed / pow(radius * spacing, 2);
  g_autofree char *vector = case_vector_text(m->c, acceleration);
  GPtrArray *settings = lines_create();
  add_line(settings, "reference={velocity=%.17e; length=%.17e;}", speed, radius * spacing);
  add_line(settings, "drive={acceleration=%s;}", vector);
  if (m->sets_tau) add_line(settings, "numerics.tau=%.3f", CLAMP(0.5 + 2 * radius * radius / length, 0.55, 5));
  g_ptr_array_add(settings, NULL);
  return settings;
}

static bool is_steady(const json_t *summary) {
  return !g_strcmp0(json_string_value(json_object_get(summary, "status")), "steady");
}

/* Returns an axis's summary on rank 0. On resuming, an axis that has converged for the same specimen is not run
 * again. */
static json_t *run_or_recall(Measurement *m, Job *job, Error *error) {
  g_autofree char *path = g_build_filename(job->folder, "summary.json", NULL);
  const bool writes = world_rank(m->world) == 0;
  json_t *sample =
      writes ? json_pack("{sO sf}", "case", job->simulation->identity, "tolerance", job->c->sample.tolerance) : NULL;
  json_t *summary = writes && m->options.resume ? json_load_file(path, 0, NULL) : NULL;
  if (world_any(m->world, is_steady(summary) && json_equal(json_object_get(summary, "sample"), sample))) {
    if (m->progress.prints) puts("It has converged already.");
  } else {
    json_decref(summary);
    summary = job_run(job, error) && writes ? summary_json(job->simulation) : NULL;
    m->stopped = job->simulation->ending == END_STOPPED;
    if (summary && !json_object_set(summary, "sample", sample)) file_save_json(path, json_incref(summary), error);
  }
  json_decref(sample);
  json_object_del(summary, "sample");
  return summary;
}

static char *axis_folder(const Measurement *m, int axis) { return g_strdup_printf("%s/%c", m->folder, 'x' + axis); }

static bool folders_are_free(const Measurement *m, Error *error) {
  for (int axis = 0; axis < m->c->dimensions; axis++) {
    g_autofree char *folder = axis_folder(m, axis);
    if (m->axes >> axis & 1 && !folder_has_no_checkpoint(m->world, folder, error)) return false;
  }
  return true;
}

static bool run_axis(Measurement *m, int axis, Error *error) {
  g_autofree char *folder = axis_folder(m, axis);
  g_autoptr(GPtrArray) settings = settings_for_axis(m, axis);
  Options options = m->options;
  options.output = folder;
  if (m->progress.prints) printf("\nAlong %c\n", 'x' + axis);
  m->progress.last_printed = 0;
  g_auto(Job) job = {&m->progress, true, load_case(m, (char **)settings->pdata, error), m->folder};
  if (!job.c || !job_prepare(&job, &options, m->world, false, error)) return false;
  json_t *summary = run_or_recall(m, &job, error), *result;
  if (!world_agree(m->world, error) || world_rank(m->world) > 0) return error_ok(error);
  const char *name;
  json_object_foreach(json_object_get(summary, "results"), name, result) {
    if (!is_steady(summary))
      json_object_update_new(result, json_pack("{sO sn}", "mean", json_object_get(result, "last"), "error"));
    if (g_str_has_prefix(name, "sample.") && !json_object_get(m->results, name))
      json_object_set(m->results, name, result);
  }
  json_array_extend(json_object_get(summary, "warnings"), json_object_get(m->summary, "warnings"));
  json_object_set(m->runs, (char[]){(char)('x' + axis), '\0'}, json_object_get(summary, "status"));
  json_decref(m->summary);
  m->summary = summary;
  return true;
}

static const json_t *result_of(const Measurement *m, const char *format, int first, int second) {
  g_autofree char *name = g_strdup_printf(format, 'x' + first, 'x' + second);
  return json_object_get(json_object_get(m->results, name), "mean");
}

static void print_tensor(const Measurement *m, const char *unit, double scale) {
  printf("\npermeability (%s), driven along", unit);
  for (int axis = 0; axis < m->c->dimensions; axis++) printf("%*c", axis ? 13 : 8, 'x' + axis);
  for (int along = 0; along < m->c->dimensions; along++) {
    printf("\n  flow along %-13c", 'x' + along);
    for (int axis = 0; axis < m->c->dimensions; axis++) {
      const json_t *value = result_of(m, "sample.k%c%c", along, axis);
      if (value)
        printf(" %12.5g", json_number_value(value) / scale);
      else
        printf(" %12s", "-");
    }
  }
  putchar('\n');
}

static bool conclude(Measurement *m, Error *error) {
  const char *status = "steady", *axis_name;
  const json_t *ending;
  json_object_foreach(m->runs, axis_name, ending) {
    if (!g_str_equal(json_string_value(ending), "steady")) status = json_string_value(ending);
  }
  json_object_update_new(m->summary,
                         json_pack("{ss sO sO so}", "status", status, "results", m->results, "runs", m->runs,
                                   "case_hash", json_sprintf("%016" G_GINT64_MODIFIER "x", m->fingerprint)));
  g_autofree char *path = g_build_filename(m->folder, "summary.json", NULL);
  if (!file_save_json(path, json_incref(m->summary), error) || !m->progress.prints) return error_ok(error);
  printf("\nporosity %.6f, connected %.6f\n", porosity(m, 0), porosity(m, m->axes));
  for (int axis = 0; axis < m->c->dimensions; axis++) {
    const json_t *tortuosity = result_of(m, "sample.tortuosity_%c", axis, axis);
    if (tortuosity)
      printf("along %c: connected porosity %.6f, tortuosity %.4f\n", 'x' + axis, porosity(m, 1 << axis),
             json_number_value(tortuosity));
  }
  print_tensor(m, "m²", 1);
  print_tensor(m, "mD", MILLIDARCY);
  for (int axis = 0; axis < m->c->dimensions; axis++) {
    g_autofree char *name = g_strdup_printf("sample.k%1$c%1$c", 'x' + axis);
    const json_t *result = json_object_get(m->results, name);
    const double share =
        json_number_value(json_object_get(result, "error")) / json_number_value(json_object_get(result, "mean"));
    if (share >= 0.01)
      printf("k%1$c%1$c is uncertain by %2$.0f%%, since the pores are few cells wide. Finer cells lower it: see "
             "domain.spacing.\n",
             'x' + axis, 100 * share);
  }
  printf("\n%s are in %s.\n", !g_str_equal(status, "steady") ? "These have not converged. They" : "These", path);
  return true;
}

/* Adds defaults for the settings that a case file for this command may leave out. */
static void add_defaults(Measurement *m) {
  g_autoptr(Node) file =
      m->is_case ? syntax_read_file(m->options.argument, &(Error){0}) : node_create(NODE_GROUP, "", 0);
  if (!file || !tree_respell_keys(file, case_keys(), &(Error){0})) return;
  if (node_find(file, "drive") && m->progress.prints)
    fputs("warning: the file's `drive` is left out; `whorl permeability` pushes along each axis in turn\n", stderr);
  for (char **own = m->options.overrides; own && *own; own++) tree_override(file, *own, 0, &(Error){0});
  if (!node_find(file, "fluid.density")) add_line(m->settings, "fluid.density=1000");
  if (!node_find(file, "fluid.kinematic_viscosity") && !node_find(file, "fluid.dynamic_viscosity") &&
      !node_find(file, "fluid.carreau_yasuda"))
    add_line(m->settings, "fluid.kinematic_viscosity=%.1e", VISCOSITY);
  if (!node_find(file, "time.end") && !node_find(file, "time.steps")) add_line(m->settings, "time.steps=2000000");
  if (!node_find(file, "sample")) add_line(m->settings, "sample={}");
  add_line(m->settings, "reference={velocity=1e-12; length=1;}");
  m->sets_tau = !node_find(file, "numerics.tau") && !node_find(file, "numerics.lattice_velocity");
}

static bool measure(Measurement *m, Error *error) {
  const Options *o = &m->options;
  if (m->is_case &&
      (o->scan.voxel_size || o->scan.pore || o->scan.threshold || o->scan.dims || o->scan.bits || o->scan.periodic))
    return error_set(error, STATUS_BAD_INPUT,
                     "a case file has its own geometry; remove all the scan's flags but --axis");
  add_defaults(m);
  if (!m->is_case && !scan_case_settings(o, m->world, m->settings, error)) return false;
  m->c = load_case(m, NULL, error);
  if (!m->c || !parse_axes(m, error)) return false;
  if (world_rank(m->world) == 0) m->fingerprint = case_fingerprint(m->c);
  if (!o->force && !o->resume && !folders_are_free(m, error)) return false;
  if (!analyse_pores(m, error) ||
      !folder_prepare_study(m->world, m->folder, "permeability", m->c, o->force, o->resume, error))
    return false;
  for (int axis = 0; axis < m->c->dimensions && !m->stopped; axis++)
    if (m->axes >> axis & 1 && porosity(m, 1 << axis) > 0 && !run_axis(m, axis, error)) return false;
  return world_rank(m->world) > 0 || conclude(m, error);
}

bool command_permeability(const Options *options, const World *world, Error *error) {
  if (!options->argument)
    return error_set(error, STATUS_BAD_INPUT, "no scan was given; write `whorl permeability IMAGE --voxel-size M`");
  Measurement m = {*options,
                   world,
                   progress_create(world_rank(world) == 0 && !options->quiet, options->max_wall_seconds),
                   g_str_has_suffix(options->argument, ".cfg"),
                   lines_create(),
                   .folder = output_folder(options),
                   .results = json_object(),
                   .runs = json_object()};
  measure(&m, error);
  json_decref(m.summary);
  json_decref(m.results);
  json_decref(m.runs);
  case_free(m.c);
  g_ptr_array_unref(m.settings);
  g_free(m.folder);
  return error_ok(error);
}
