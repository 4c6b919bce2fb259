/* `whorl wind`: runs a case for each direction of a wind rose, and maps the comfort of pedestrians. */
#include "app/commands.h"
#include "app/run.h"
#include "app/wind_map.h"
#include "base/lines.h"
#include "case/read.h"

#define STATION_HEIGHT 10.0
#define MOST_ERROR 0.1

typedef struct {
  const Options *options;
  const World *world;
  Progress progress;
  Hardware hardware;
  const char *folder;
  char *map_name;
  GPtrArray *settings; /* the user's, and those of the map */
  double average_from; /* in s */
  GPtrArray *warnings;
  WindMap map;
} Study;

/* Returns the speed at a station that has the same storm as the site. The terrain factor of EN 1991-1-4 rises as the
 * roughness to the power 0.07. */
static double station_speed(const Atmosphere *air, double roughness) {
  return air->speed * pow(roughness / air->roughness, 0.07) * log1p(STATION_HEIGHT / roughness) /
         log1p(air->height / air->roughness);
}

/* The map is also written halfway through the means, which gives their error. */
static void add_map(Study *s, const Case *c) {
  const OutputSpec *own = NULL;
  for (guint i = c->outputs->len; i-- > 0;)
    if (((const OutputSpec *)c->outputs->pdata[i])->type == OUTPUT_MAP) own = c->outputs->pdata[i];
  s->map_name = g_strdup(own ? own->is.name : "comfort_map");
  s->map.height = own ? own->height : 1.5;
  s->average_from = node_given(c->root, "time.average_from") ? c->time.average_from : c->time.end / 2;
  if (!own) add_line(s->settings, "outputs.%s={type=\"map\"; height=%.1f;}", s->map_name, s->map.height);
  GString *quantities = g_string_new("\"mean_speed\", \"rms_speed\"");
  for (guint i = 0; own && !own->quantities->is_default && i < node_length(own->quantities); i++) {
    g_autofree char *word = g_strescape(node_child(own->quantities, i)->text, NULL);
    g_string_append_printf(quantities, ", \"%s\"", word);
  }
  add_line(s->settings, "outputs.%s.quantities=(%s)", s->map_name, quantities->str);
  g_string_free(quantities, true);
  if (c->time.end > 0)
    add_line(s->settings, "outputs.%s.every=%.17e", s->map_name, 0.501 * (s->average_from + c->time.end));
  if (!node_given(c->root, "outputs.final")) add_line(s->settings, "outputs.final=false");
}

static bool plan_study(Study *s, Error *error) {
  const Options *o = s->options;
  double roughness = 0;
  if (!option_number("--station-roughness", o->wind.station_roughness, 1e-5, 3,
                     "a roughness length in m; for an airport, write 0.03", &roughness, error))
    return false;
  g_autoptr(Case) c = case_load(o->argument, o->overrides, error);
  if (!c) return false;
  if (!c->atmosphere)
    return node_fail(c->root, "atmosphere", error, "this is missing; add it, as `whorl new wind` shows");
  for (char **given = o->overrides; given && *given; given++) add_line(s->settings, "%s", *given);
  add_map(s, c);
  s->map.site_speed = roughness > 0 ? station_speed(c->atmosphere, roughness) : c->atmosphere->speed;
  for (guint i = 0; i < s->map.rose->len; i++)
    add_line(s->map.folders, "from_%g", g_array_index(s->map.rose, Sector, i).direction);
  return true;
}

static Case *load_sector(const Study *s, guint sector, Error *error) {
  add_line(s->settings, "atmosphere.direction=%.17e", g_array_index(s->map.rose, Sector, sector).direction);
  Case *c = case_load(s->options->argument, (char **)s->settings->pdata, error);
  g_ptr_array_set_size(s->settings, (int)s->settings->len - 1);
  return c;
}

/* Notes the warnings that no earlier direction had, whatever their figures. A drift in a force says little of
 * the map, which has its own error. */
static void note_warnings(Study *s, guint sector, const json_t *summary) {
  g_autoptr(GRegex) figures = g_regex_new("^from [^:]*: |-?\\d[-+.e\\d]*", G_REGEX_RAW, 0, NULL);
  const json_t *warnings = json_object_get(summary, "warnings");
  for (size_t k = 0; k < json_array_size(warnings); k++) {
    const char *text = json_string_value(json_array_get(warnings, k)) ?: "";
    g_autofree char *words = g_regex_replace_literal(figures, text, -1, 0, "", 0, NULL);
    bool is_new = !strstr(text, " still drifts");
    for (guint i = 0; i < s->warnings->len; i++) {
      g_autofree char *other = g_regex_replace_literal(figures, s->warnings->pdata[i], -1, 0, "", 0, NULL);
      is_new &= g_strcmp0(words, other) != 0;
    }
    if (!is_new) continue;
    add_line(s->warnings, "from %g°: %s", g_array_index(s->map.rose, Sector, sector).direction, text);
    fprintf(stderr, "warning: %s\n", (char *)s->warnings->pdata[s->warnings->len - 1]);
  }
}

static bool read_sector(Study *s, guint sector, const char *folder, Error *error) {
  g_autofree char *table = g_strdup_printf("%s/%s.csv", folder, s->map_name),
                  *path = g_build_filename(folder, "summary.json", NULL);
  if (!wind_map_read(&s->map, sector, table, s->average_from, error)) return false;
  const double direction = g_array_index(s->map.rose, Sector, sector).direction, share = s->map.errors[sector];
  json_t *summary = json_load_file(path, 0, NULL);
  note_warnings(s, sector, summary);
  json_decref(summary);
  if (s->progress.prints)
    printf(isnan(share) ? "from %5g°  done\n" : "from %5g°  done, with means to ± %.1f%%\n", direction, 100 * share);
  fflush(stdout);
  return true;
}

/* Returns false on an error or a stop. */
static bool run_sector(Study *s, guint sector, Error *error) {
  g_autofree char *folder = g_build_filename(s->folder, s->map.folders->pdata[sector], NULL);
  Options options = *s->options;
  options.output = folder;
  options.resume = !options.force;
  g_auto(Job) job = {&s->progress, .is_silent = true, .c = load_sector(s, sector, error), .study_folder = s->folder,
                     .hardware = &s->hardware};
  json_t *earlier = job.c && world_rank(s->world) == 0 ? finished_summary(&options, folder, job.c, error) : NULL;
  const bool is_done = g_strcmp0(json_string_value(json_object_get(earlier, "status")), "finished") == 0;
  json_decref(earlier);
  if (!world_agree(s->world, error)) return false;
  if (!world_any(s->world, is_done)) {
    if (world_any(s->world, progress_asks_to_stop(&s->progress)) ||
        !job_prepare(&job, &options, s->world, false, error))
      return false;
    if (s->progress.prints && !sector) print_setup(job.simulation, false);
    if (!job_run(&job, error) || job.simulation->ending == END_STOPPED) return false;
  }
  if (world_rank(s->world) == 0) read_sector(s, sector, folder, error);
  return world_agree(s->world, error);
}

static void note_errors(const Study *s) {
  g_autoptr(GString) list = g_string_new("");
  for (guint i = 0; i < s->map.rose->len; i++)
    if (s->map.errors[i] > MOST_ERROR)
      g_string_append_printf(list, "%s%.0f%% from %g°", list->len ? ", " : "", 100 * s->map.errors[i],
                             g_array_index(s->map.rose, Sector, i).direction);
  if (!list->len) return;
  add_line(s->warnings, "the mean speeds are known only to %s; raise time.end", list->str);
  fprintf(stderr, "warning: %s\n", (char *)s->warnings->pdata[s->warnings->len - 1]);
}

static void conclude(const Study *s, Error *error) {
  note_errors(s);
  g_autofree char *title = g_path_get_basename(s->options->argument);
  g_autoptr(GPtrArray) shares = lines_create();
  if (!wind_map_write(&s->map, s->folder, title, s->warnings, shares, error) || !s->progress.prints) return;
  printf("Of the open ground, %g m above it:\n", s->map.height);
  for (guint i = 0; i < shares->len; i++) puts(shares->pdata[i]);
  printf("Open %s/report.html in a browser, or comfort.vtk in ParaView.\n", s->folder);
}

static bool run_study(Study *s, Error *error) {
  if (s->map.rose) plan_study(s, error);
  if (!world_agree(s->world, error) || !hardware_choose(&s->hardware, s->world, s->options->backend, false, error))
    return false;
  g_auto(Folder) folder = folder_of(s->world, s->folder, s->options->force, true);
  if (!folder_prepare_series(&folder, "wind", KEYS("comfort.vtk", "comfort.png", "report.html"), error)) return false;
  for (guint i = 0; i < s->map.rose->len; i++) {
    if (run_sector(s, i, error)) continue;
    if (error_ok(error) && s->progress.prints)
      printf("%u directions are left; give the command again, without --force, to go on.\n", s->map.rose->len - i);
    return error_ok(error);
  }
  if (world_rank(s->world) == 0) conclude(s, error);
  return world_agree(s->world, error);
}

bool command_wind(const Options *options, const World *world, Error *error) {
  if (!case_options_check(options, error)) return false;
  if (!options->wind.rose)
    return error_set(error, STATUS_BAD_INPUT, "the wind rose is missing; write `whorl wind CASE --rose FILE`");
  g_autofree char *folder = study_folder(options);
  g_autoptr(GPtrArray) settings = g_ptr_array_new_null_terminated(8, g_free, true), warnings = lines_create();
  g_autoptr(GArray) rose = wind_rose_read(options->wind.rose, warnings, error);
  for (guint i = 0; i < warnings->len && rose && world_rank(world) == 0; i++)
    fprintf(stderr, "warning: %s\n", (char *)warnings->pdata[i]);
  Study s = {options,
             world,
             progress_create(world_rank(world) == 0 && !options->quiet, options->max_wall_seconds),
             .folder = folder,
             .settings = settings,
             .warnings = warnings,
             .map = {rose, .folders = lines_create()}};
  run_study(&s, error);
  wind_map_free(&s.map);
  g_free(s.map_name);
  return error_ok(error);
}
