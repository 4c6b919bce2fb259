/* `drainage`: pushes a non-wetting fluid into a specimen, and measures each fluid's permeability on the way. */
#include "app/commands.h"
#include "app/specimen.h"
#include "app/sweep_points.h"
#include "base/clock.h"
#include "base/lines.h"
#include "output/drainage/curves.h"
#include "output/drainage/invasion.h"
#include "output/drainage/saved_state.h"
#include "run/output_folder.h"
#include "setup/build.h"

#define AIR_AND_WATER 0.072 /* their surface tension, in N/m */
#define STATE_FILE "drainage.state"
#define FIELD_FILE "invasion.vtk"
#define PICTURE_FILE "invasion.png"
#define SECONDS_BETWEEN_LINES 30
#define FULL_SATURATION 0.99

typedef struct {
  Specimen *specimen;
  Setup *setup;
  Hardware hardware;
  DrainageSettings settings;
  PoreSpace space;
  Drainage drainage;
} Experiment;

/* Every curve begins with the full specimen at 0 Pa, so a leading 0 adds no point. */
static bool read_pressures(const char *text, GArray *pressures, Error *error) {
  if (!text) return true;
  g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(8, g_free, true);
  if (!swept_values_read(&(SweptKey){(char[]){"--pressures"}, words}, text, error)) return false;
  double last = 0, pressure;
  for (guint i = 0; i < words->len; i++, last = pressure) {
    if (!option_number("--pressures", words->pdata[i], 0, 1e12,
                       "a pressure in Pa; write them like 2000,4000,8000 or 500:2000:500", &pressure, error))
      return false;
    if (i > 0 && pressure <= last)
      return error_set(error, STATUS_BAD_INPUT,
                       "--pressures: %g is not above the one before, %g; write them in rising order", pressure, last);
    if (pressure > 0) g_array_append_val(pressures, pressure);
  }
  return pressures->len ||
         error_set(error, STATUS_BAD_INPUT, "--pressures has none above 0; add some, or leave the option out");
}

static bool read_settings(Experiment *e, GArray *pressures, Error *error) {
  const Specimen *s = e->specimen;
  double degrees = 0;
  e->settings = (DrainageSettings){.tension = AIR_AND_WATER, .pressures = pressures};
  if (!option_number("--surface-tension", s->options.drainage.surface_tension, 1e-9, 3,
                     "a surface tension in N/m; write it like 0.03", &e->settings.tension, error) ||
      !option_number("--contact-angle", s->options.drainage.contact_angle, 0, nextafter(90, 0),
                     "an angle of at least 0 and under 90 degrees. It is measured through the fluid that drains, which "
                     "wets the rock; for mercury at 140, write 40",
                     &degrees, error) ||
      !read_pressures(s->options.drainage.pressures, pressures, error))
    return false;
  e->settings.angle = degrees * G_PI / 180;
  if (s->options.scan.axis && __builtin_popcount((unsigned)s->axes) > 1)
    return error_set(error, STATUS_BAD_INPUT,
                     "`whorl drainage` drains along one axis; write --axis x, y or z, and give each its own --output");
  return specimen_has_only_voxels(s, error) && specimen_read_tolerance(s, &e->settings.tolerance, error);
}

/* Without --axis, it takes the first that a pore spans. */
static bool find_pores(Experiment *e, Error *error) {
  Specimen *s = e->specimen;
  e->setup = specimen_find_pores(s, &e->hardware, error);
  if (!e->setup) return false;
  e->settings.spacing = e->setup->numerics.units.spacing;
  for (int axis = 0; axis < s->c->dimensions; axis++) {
    if (!(s->axes >> axis & 1)) continue;
    if (!pore_space_create(&e->space, e->setup->grids, axis, error)) return false;
    if (e->space.count) return true;
    pore_space_free(&e->space);
  }
  return error_set(error, STATUS_BAD_INPUT,
                   "%s: no pore joins the specimen's two ends, so nothing can drain; check --pore or --threshold%s",
                   s->options.argument, s->options.scan.axis ? ", or try another --axis" : "");
}

static bool check_pressures(const Drainage *d, Error *error) {
  const GArray *pressures = d->settings.pressures;
  const double most = drainage_highest_pressure(d);
  return !pressures->len || g_array_index(pressures, double, pressures->len - 1) <= most ||
         error_set(error, STATUS_BAD_INPUT,
                   "--pressures goes above %.4g Pa, where the menisci are too small for the "
                   "cells; leave those out, or set a smaller domain.spacing",
                   most);
}

static bool prepare_folder(Experiment *e, Folder *folder, const char *state_path, Error *error) {
  const Specimen *s = e->specimen;
  if (!folder->force && !folder->resume && drainage_state_is_unfinished(s->world, state_path))
    return error_set(error, STATUS_BAD_INPUT,
                     "%s holds a drainage that was stopped; add --resume to go on, or --force to begin again",
                     s->folder);
  if (!folder_prepare_study(s->world, s->folder, "drainage", s->c, folder->force, folder->resume, error)) return false;
  if (folder->resume && !folder->force && !drainage_state_load(&e->drainage, state_path, error)) return false;
  for (const char *const *name = KEYS("drainage.csv", "report.html", FIELD_FILE, PICTURE_FILE, STATE_FILE); *name;
       name++)
    if (!folder_prepare_file(s->world, s->folder, *name, folder->force, error)) return false;
  return folder_lock(folder, error);
}

static bool watch(void *context) {
  Progress *progress = context;
  if (progress->prints && clock_seconds() > progress->last_printed + SECONDS_BETWEEN_LINES) {
    progress->last_printed = clock_seconds();
    puts("  still working on the next point");
    fflush(stdout);
  }
  return progress_asks_to_stop(progress) == STOP_NONE;
}

static void print_heading(const Drainage *d) {
  printf("drainage  along %c: %zu pore cells, surface tension %g N/m, contact angle %g°\n",
         'x' + d->space->scan_axis[2], d->space->count - d->space->first_inside, d->settings.tension,
         d->settings.angle * 180 / G_PI);
  printf("          The results leave out the first %d slices, which the inlet disturbs.\n", d->margin);
  if (d->state.points->len) printf("          %u points are done already\n", d->state.points->len);
  printf("\npressure (Pa)  saturation  kr wetting  kr non-wetting     steps   time (s)\n");
  fflush(stdout);
}

static void print_point(const Drainage *d, double seconds) {
  const DrainagePoint *p = drainage_point(d, d->state.points->len - 1);
  printf("%13.5g  %10.4f  %10.4f  %14.4f  %8d  %9.1f  %s\n", p->pressure, p->saturation, p->kr[WETTING],
         p->kr[NONWETTING], p->steps, seconds, drainage_doubt(d, p));
  fflush(stdout);
}

static bool drain(Experiment *e, const char *state_path, Error *error) {
  Specimen *s = e->specimen;
  Drainage *d = &e->drainage;
  if (!drainage_state_save(d, state_path, error)) return false; /* an earlier run's state must not outlive a stop */
  if (s->progress.prints) print_heading(d);
  while (!drainage_is_complete(d)) {
    const double start = s->progress.last_printed = clock_seconds();
    if (!drainage_add_point(d, (Watcher){watch, &s->progress}, error) || !drainage_state_save(d, state_path, error))
      break;
    if (world_rank(s->world) == 0) drainage_table_write(d, s->folder, error);
    if (!world_agree(s->world, error)) break;
    if (s->progress.prints) print_point(d, clock_seconds() - start);
  }
  return error_ok(error);
}

static GPtrArray *find_warnings(const Drainage *d) {
  GPtrArray *warnings = lines_create();
  int unsettled = 0, unresolved = 0;
  for (guint i = 0; i < d->state.points->len; i++) {
    unsettled += !drainage_is_settled(drainage_point(d, i));
    unresolved += !drainage_is_resolved(d, drainage_point(d, i));
  }
  if (d->settings.pressures->len && drainage_is_complete(d)) {
    const DrainagePoint *last = drainage_point(d, d->state.points->len - 1);
    if (last->saturation > FULL_SATURATION)
      add_line(warnings,
               "next to nothing has drained at %.4g Pa, and the fluid should break through at roughly %.4g Pa; give "
               "higher --pressures, in Pa, or leave the option out",
               last->pressure, drainage_entry_pressure(d, d->throat));
  }
  if (d->throat < RESOLVED_THROAT)
    add_line(warnings,
             "every path through the specimen has a throat of %.1f cells across or less, and a meniscus needs %g; "
             "the curves are rough. Use a finer scan, or a smaller domain.spacing",
             d->throat, RESOLVED_THROAT);
  if (unresolved)
    add_line(warnings, "above %.4g Pa the fluid enters throats of under %g cells, so the points there are rough",
             drainage_entry_pressure(d, RESOLVED_THROAT), RESOLVED_THROAT);
  if (unsettled)
    add_line(warnings,
             "%d of the points had not settled at the limit of steps; drainage.csv marks them, and their errors may be "
             "too small",
             unsettled);
  return warnings;
}

/* The breakthrough lies between two points, and the error reaches to both. */
static void put_results(Experiment *e) {
  Specimen *s = e->specimen;
  const Drainage *d = &e->drainage;
  const char axis = (char)('x' + e->space.scan_axis[2]);
  const double area = e->settings.spacing * e->settings.spacing;
  json_object_set_new(s->runs, (char[]){axis, '\0'}, json_string(drainage_is_complete(d) ? "steady" : "stopped"));
  json_object_update_new(s->summary, json_pack("{sf sf sf sf}", "inlet_margin", d->margin * e->settings.spacing,
                                               "surface_tension", e->settings.tension, "contact_angle",
                                               e->settings.angle * 180 / G_PI, "tolerance", e->settings.tolerance));
  if (!d->state.points->len) return;
  specimen_put_result(s, "permeability", "m²", d->state.permeability * area, d->state.permeability_error * area);
  const DrainagePoint *p = drainage_point(d, 0), *last = drainage_point(d, d->state.points->len - 1);
  specimen_put_result(s, "final_saturation", "", last->saturation, last->saturation_error);
  while (p < last && p->kr[NONWETTING] == 0) p++;
  if (p->kr[NONWETTING] > 0)
    specimen_put_result(s, "breakthrough_pressure", "Pa", (p->pressure + p[-1].pressure) / 2,
                        (p->pressure - p[-1].pressure) / 2);
}

static bool conclude(Experiment *e, Error *error) {
  Specimen *s = e->specimen;
  const Drainage *d = &e->drainage;
  g_autoptr(GPtrArray) warnings = find_warnings(d);
  for (guint i = 0; i < warnings->len; i++) {
    fprintf(stderr, "warning: %s\n", (char *)warnings->pdata[i]);
    json_array_append_new(json_object_get(s->summary, "warnings"), json_string(warnings->pdata[i]));
  }
  put_results(e);
  g_autofree char *field = g_build_filename(s->folder, FIELD_FILE, NULL),
                  *title = g_path_get_basename(s->options.argument),
                  *picture = d->state.points->len > 1 ? g_build_filename(s->folder, PICTURE_FILE, NULL) : NULL;
  const Units *units = &e->setup->numerics.units;
  if (picture && !(invasion_field_write(d, units, field, error) && invasion_picture_write(d, units, picture, error)))
    return false;
  if (!drainage_table_write(d, s->folder, error) ||
      !drainage_report_write(d, title, warnings, picture, s->folder, error) || !specimen_save_summary(s, error))
    return false;
  if (s->progress.prints)
    printf("\n%sThe curves are in %s/drainage.csv and report.html.\n",
           drainage_is_complete(d) ? "" : "It was stopped; add --resume to go on. ", s->folder);
  return true;
}

static bool run_experiment(Experiment *e, Error *error) {
  Specimen *s = e->specimen;
  g_autoptr(GArray) pressures = g_array_new(false, false, sizeof(double));
  g_auto(Folder) folder = folder_of(s->world, s->folder, s->options.force, s->options.resume);
  g_autofree char *state_path = g_build_filename(s->folder, STATE_FILE, NULL);
  return read_settings(e, pressures, error) && find_pores(e, error) &&
         drainage_create(&e->drainage, &e->space, s->world, &e->hardware, e->settings, error) &&
         check_pressures(&e->drainage, error) && prepare_folder(e, &folder, state_path, error) &&
         drain(e, state_path, error) && (world_rank(s->world) > 0 || conclude(e, error));
}

bool command_drainage(const Options *options, const World *world, Error *error) {
  g_auto(Specimen) specimen;
  Experiment e = {&specimen};
  if (specimen_open(&specimen, options, world, error)) run_experiment(&e, error);
  drainage_free(&e.drainage);
  pore_space_free(&e.space);
  setup_free(e.setup);
  return error_ok(error);
}
