#include "app/specimen.h"

#include "app/run.h"
#include "app/scan_case.h"
#include "case/model.h"
#include "case/override.h"
#include "case/read.h"
#include "case/syntax.h"
#include "geometry/domain_box.h"
#include "run/identity.h"
#include "setup/build.h"

#define VISCOSITY 1e-6 /* that of water; no result depends on it */

Case *specimen_load_case(const Specimen *s, char *const *more, Error *error) {
  g_autoptr(GPtrArray) first = g_ptr_array_new(), last = g_ptr_array_new_null_terminated(32, NULL, true);
  for (char **own = s->options.overrides; own && *own; own++) g_ptr_array_add(last, *own);
  if (!more) g_ptr_array_add(last, "sample=");
  g_ptr_array_extend(first, s->settings, NULL, NULL);
  for (; more && *more; more++) g_ptr_array_add(first, *more);
  g_autoptr(Node) root =
      s->is_case ? syntax_read_file(s->options.argument, error) : syntax_read_text(s->options.argument, "", error);
  if (root) tree_respell_keys(root, case_keys(), error);
  /* These settings get no number, so that an error message counts the user's own from 1. */
  for (guint i = 0; i < first->len && error_ok(error); i++) tree_override(root, first->pdata[i], 0, error);
  Case *c = error_ok(error) ? case_from_tree(g_steal_pointer(&root), (char **)last->pdata, error) : NULL;
  if (c) domain_fit(c, error);
  if (!world_agree(s->world, error)) g_clear_pointer(&c, case_free);
  return c;
}

static bool parse_axes(Specimen *s, Error *error) {
  const char *text = s->options.scan.axis ? s->options.scan.axis : "all";
  s->axes = (1 << s->c->dimensions) - 1;
  if (!g_ascii_strcasecmp(text, "all")) return true;
  s->axes &= g_regex_match_simple("^[xyz]$", text, G_REGEX_CASELESS, 0) ? 1 << (g_ascii_tolower(*text) - 'x') : 0;
  return s->axes || error_set(error, STATUS_BAD_INPUT, "--axis %s is no axis of this sample; write %s or all", text,
                              s->c->dimensions == 2 ? "x, y" : "x, y, z");
}

/* Adds defaults for the settings that a case file for this command may leave out. */
static void add_defaults(Specimen *s) {
  g_autoptr(Node) file =
      s->is_case ? syntax_read_file(s->options.argument, &(Error){0}) : node_create(NODE_GROUP, "", 0);
  if (!file || !tree_respell_keys(file, case_keys(), &(Error){0})) return;
  if (node_find(file, "drive") && s->progress.prints)
    fprintf(stderr, "warning: the file's `drive` is left out; `whorl %s` pushes along each axis in turn\n",
            s->options.command);
  for (char **own = s->options.overrides; own && *own; own++) tree_override(file, *own, 0, &(Error){0});
  if (!node_find(file, "fluid.density")) add_line(s->settings, "fluid.density=1000");
  if (!node_find(file, "fluid.kinematic_viscosity") && !node_find(file, "fluid.dynamic_viscosity") &&
      !node_find(file, "fluid.carreau_yasuda") && !node_find(file, "fluid.power_law") &&
      !node_find(file, "fluid.herschel_bulkley"))
    add_line(s->settings, "fluid.kinematic_viscosity=%.1e", VISCOSITY);
  if (!node_find(file, "time.end") && !node_find(file, "time.steps")) add_line(s->settings, "time.steps=2000000");
  if (!node_find(file, "sample")) add_line(s->settings, "sample={}");
  add_line(s->settings, "reference={velocity=1e-12; length=1;}");
  s->sets_tau = !node_find(file, "numerics.tau") && !node_find(file, "numerics.lattice_velocity");
}

bool specimen_open(Specimen *s, const Options *o, const World *world, Error *error) {
  *s = (Specimen){*o, world, .settings = lines_create(), .results = json_object(), .runs = json_object()};
  if (!o->argument)
    return error_set(error, STATUS_BAD_INPUT, "no scan was given; write `whorl %s IMAGE --voxel-size M`", o->command);
  s->progress = progress_create(world_rank(world) == 0 && !o->quiet, o->max_wall_seconds);
  s->is_case = g_str_has_suffix(o->argument, ".cfg");
  s->folder = output_folder(o);
  if (s->is_case &&
      (o->scan.voxel_size || o->scan.pore || o->scan.threshold || o->scan.dims || o->scan.bits || o->scan.periodic))
    return error_set(error, STATUS_BAD_INPUT,
                     "a case file has its own geometry; remove all the scan's flags but --axis");
  add_defaults(s);
  if (!s->is_case && !scan_case_settings(o, world, s->settings, error)) return false;
  s->c = specimen_load_case(s, NULL, error);
  if (!s->c || !parse_axes(s, error)) return false;
  if (world_rank(world) == 0) s->fingerprint = case_fingerprint(s->c);
  return true;
}

void specimen_free(Specimen *s) {
  json_decref(s->summary);
  json_decref(s->results);
  json_decref(s->runs);
  case_free(s->c);
  g_ptr_array_unref(s->settings);
  g_free(s->folder);
}

bool specimen_has_only_voxels(const Specimen *s, Error *error) {
  g_autofree char *command = g_strdup_printf("`whorl %s`", s->options.command);
  for (guint i = 0; i < s->c->bodies->len; i++)
    if (case_body(s->c, i)->sheet)
      return node_fail(case_body(s->c, i)->is.node, "sheet", error,
                       "%s sees only solid cells; give this body a thickness of a cell or more", command);
  return group_lacks(s->c->root, KEYS("refine", "boundaries", "domain.cells"), command, error);
}

/* The key `sample` is valid only with a push along one axis. */
bool specimen_read_tolerance(const Specimen *s, double *tolerance, Error *error) {
  char *push = s->c->dimensions == 2 ? "drive={acceleration=(1, 0);}" : "drive={acceleration=(1, 0, 0);}";
  g_autoptr(Case) c = specimen_load_case(s, (char *[]){push, NULL}, error);
  if (c) *tolerance = c->sample.tolerance;
  return c && (*tolerance > 0 || error_set(error, STATUS_BAD_INPUT, "`sample` holds the tolerance; do not delete it"));
}

void specimen_put_result(Specimen *s, const char *what, const char *unit, double value, double error) {
  g_autofree char *name = g_strconcat("sample.", what, NULL);
  json_object_set_new(s->results, name,
                      json_pack("{sf sf so? sf sf sn sf ss}", "last", value, "mean", value, "error", json_real(error),
                                "min", value, "max", value, "frequency", "drift", 0.0, "unit", unit));
}

double specimen_porosity(const Specimen *s, int axes) {
  return (double)pores_spanning(&s->pores, axes) / box_cells(box_of_domain(s->cells));
}

/* Prints the geometry's warnings when no run follows to give them. They may explain why nothing percolates. */
static void warn_of_geometry(Specimen *s, const Units *units) {
  g_autoptr(GPtrArray) warnings = lines_create();
  scene_free(scene_create(s->c, units, warnings, &(Error){0}));
  for (guint i = 0; i < warnings->len; i++) {
    fprintf(stderr, "warning: %s\n", (char *)warnings->pdata[i]);
    json_array_append_new(json_object_get(s->summary, "warnings"), json_string(warnings->pdata[i]));
  }
}

Setup *specimen_find_pores(Specimen *s, Hardware *hardware, Error *error) {
  if (!hardware_choose(hardware, s->world, s->options.backend, false, error)) return NULL;
  Setup *setup = setup_create_mask(s->c, s->world, hardware, error);
  if (!setup) return NULL;
  s->pores = setup->grids->pores;
  memcpy(s->cells, setup->numerics.cells, sizeof s->cells);
  const double porosity = specimen_porosity(s, 0), connected = specimen_porosity(s, s->axes);
  if (porosity == 0) {
    setup_free(setup);
    error_set(error, STATUS_BAD_INPUT, "%s: no cell is pore; check `pore` or `threshold`, and the bodies' sizes",
              s->options.argument);
    return NULL;
  }
  s->summary = json_pack("{ss ss si s[iii] s[]}", "version", WHORL_VERSION, "backend", hardware->backend->name, "ranks",
                         world_size(s->world), "cells", s->cells[0], s->cells[1], s->cells[2], "warnings");
  if (connected == 0 && world_rank(s->world) == 0) warn_of_geometry(s, &setup->numerics.units);
  specimen_put_result(s, "porosity", "", porosity, 0);
  specimen_put_result(s, "connected_porosity", "", connected, 0);
  if (s->progress.prints)
    printf("sample    %d x %d x %d cells: porosity %.6f, connected porosity %.6f\n", s->cells[0], s->cells[1],
           s->cells[2], porosity, connected);
  const bool measures_each_axis = !g_str_equal(s->options.command, "drainage");
  for (int axis = 0; axis < s->c->dimensions; axis++) {
    g_autofree char *name = g_strdup_printf("connected_porosity_%c", 'x' + axis);
    specimen_put_result(s, name, "", specimen_porosity(s, 1 << axis), 0);
    if (measures_each_axis && s->axes >> axis & 1 && specimen_porosity(s, 1 << axis) == 0 && s->progress.prints)
      printf("          It does not percolate along %c: no pore spans it, so the %s is 0.\n", 'x' + axis,
             g_str_equal(s->options.command, "diffusivity") ? "diffusivity" : "permeability");
  }
  fflush(stdout);
  return setup;
}

const char *specimen_status(const Specimen *s) {
  const char *status = "steady", *axis_name;
  const json_t *ending;
  json_object_foreach(s->runs, axis_name, ending) {
    if (!g_str_equal(json_string_value(ending), "steady")) status = json_string_value(ending);
  }
  return status;
}

bool specimen_save_summary(Specimen *s, Error *error) {
  json_object_update_new(s->summary,
                         json_pack("{ss sO sO so}", "status", specimen_status(s), "results", s->results, "runs",
                                   s->runs, "case_hash", json_sprintf("%016" G_GINT64_MODIFIER "x", s->fingerprint)));
  g_autofree char *path = g_build_filename(s->folder, "summary.json", NULL);
  return file_save_json(path, json_incref(s->summary), error);
}

void specimen_print_ending(const Specimen *s) {
  g_autofree char *path = g_build_filename(s->folder, "summary.json", NULL);
  printf("\n%s are in %s.\n", g_str_equal(specimen_status(s), "steady") ? "These" : "These have not converged. They",
         path);
}
