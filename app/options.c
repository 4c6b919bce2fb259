#include "app/options.h"

bool option_number(const char *flag, const char *text, double least, double most, const char *cure, double *number,
                   Error *error) {
  if (!text) return true;
  char *end;
  *number = g_ascii_strtod(text, &end);
  return (end != text && !*end && *number >= least && *number <= most) ||
         error_set(error, STATUS_BAD_INPUT, "%s %s is not %s", flag, text, cure);
}

char *option_quoted_path(const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(GString) text = g_string_new(absolute);
  g_string_replace(text, "\\", "\\\\", 0);
  g_string_replace(text, "\"", "\\\"", 0);
  return g_strdup_printf("\"%s\"", text->str);
}

static int seconds_in(char unit) {
  switch (unit) {
  case 'd': return 86400;
  case 'h': return 3600;
  case 'm': return 60;
  default: return 1;
  }
}

/* Parses a duration such as 11h30m or 90s. A bare number is in seconds. */
static bool parse_duration(const char *text, double *seconds, Error *error) {
  if (!g_regex_match_simple("^(?=.*[1-9])((\\d+(\\.\\d+)?[dhms])+|\\d+(\\.\\d+)?)$", text, G_REGEX_CASELESS, 0))
    return error_set(error, STATUS_BAD_INPUT, "--max-wall-time %s is not a time; write it like 11h30m or 90s", text);
  for (char *at = (char *)text; *at; at += *at != '\0') {
    const double count = g_ascii_strtod(at, &at);
    const char unit = g_ascii_tolower(*at);
    *seconds += count * seconds_in(unit);
  }
  return true;
}

static bool parse_transport(const char *text, Transport *transport, Error *error) {
  for (int i = 0; transport_names[i]; i++)
    if (!g_ascii_strcasecmp(text, transport_names[i])) {
      *transport = (Transport)i;
      return true;
    }
  return error_set(error, STATUS_BAD_INPUT, "--transport %s is not known; write ipc, pinned or cuda-aware", text);
}

#define RUNS "run tunnel wind sweep converge permeability "
#define SCANS "permeability diffusivity drainage "
#define SETS_UP RUNS "diffusivity drainage check "
#define TEXT G_OPTION_ARG_FILENAME /* GLib passes this type on byte for byte, whatever the locale */

/* Checks that the command takes every option that was given. An entry's description lists the commands that take it, or
 * is NULL if all do. */
static bool all_belong(const GOptionEntry *entry, const char *command, Error *error) {
  const char *known = SETS_UP "bench validate new help info ";
  g_autofree char *word = g_strconcat(command, " ", NULL);
  for (; entry->long_name && command && strstr(known, word); entry++) {
    const bool is_given =
        entry->arg == G_OPTION_ARG_NONE ? *(gboolean *)entry->arg_data : *(void **)entry->arg_data != NULL;
    if (is_given && entry->description && !strstr(entry->description, word))
      return error_set(error, STATUS_BAD_INPUT, "`whorl %s` does not take --%s, which belongs to: %.*s; remove it",
                       command, entry->long_name, (int)strlen(entry->description) - 1, entry->description);
  }
  return true;
}

bool options_parse(Options *o, char **argv, Error *error) {
  *o = (Options){0};
  g_autofree char *wall_time = NULL, *transport = NULL, *ratio = NULL, *ranks = NULL;
  const GOptionEntry entries[] = {{"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->overrides, SETS_UP "bench validate "},
                                  {"load", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->extensions},
                                  {"output", 'o', 0, TEXT, &o->output, SETS_UP "validate "},
                                  {"backend", 0, 0, TEXT, &o->backend},
                                  {"transport", 0, 0, TEXT, &transport},
                                  {"quiet", 'q', 0, G_OPTION_ARG_NONE, &o->quiet},
                                  {"max-wall-time", 0, 0, TEXT, &wall_time, SETS_UP "validate "},
                                  {"force", 0, 0, G_OPTION_ARG_NONE, &o->force, SETS_UP "validate "},
                                  {"resume", 0, 0, G_OPTION_ARG_NONE, &o->resume, SETS_UP},
                                  {"timings", 0, 0, G_OPTION_ARG_NONE, &o->timings, RUNS "check "},
                                  {"ratio", 0, 0, TEXT, &ratio, "converge "},
                                  {"ranks", 0, 0, TEXT, &ranks, "check "},
                                  {"full", 0, 0, G_OPTION_ARG_NONE, &o->full, "validate "},
                                  {"cells", 0, 0, TEXT, &o->cells, "tunnel bench "},
                                  {"case", 0, 0, TEXT, &o->bench_case, "bench "},
                                  {"json", 0, 0, G_OPTION_ARG_NONE, &o->json, "bench "},
                                  {"voxel-size", 0, 0, TEXT, &o->scan.voxel_size, SCANS},
                                  {"pore", 0, 0, TEXT, &o->scan.pore, SCANS},
                                  {"threshold", 0, 0, TEXT, &o->scan.threshold, SCANS},
                                  {"dims", 0, 0, TEXT, &o->scan.dims, SCANS},
                                  {"bits", 0, 0, TEXT, &o->scan.bits, SCANS},
                                  {"axis", 0, 0, TEXT, &o->scan.axis, SCANS},
                                  {"periodic", 0, 0, G_OPTION_ARG_NONE, &o->scan.periodic, SCANS},
                                  {"surface-tension", 0, 0, TEXT, &o->drainage.surface_tension, "drainage "},
                                  {"contact-angle", 0, 0, TEXT, &o->drainage.contact_angle, "drainage "},
                                  {"pressures", 0, 0, TEXT, &o->drainage.pressures, "drainage "},
                                  {"speed", 0, 0, TEXT, &o->tunnel.speed, "tunnel "},
                                  {"ground", 0, 0, G_OPTION_ARG_NONE, &o->tunnel.ground, "tunnel "},
                                  {"scale", 0, 0, TEXT, &o->tunnel.scale, "tunnel "},
                                  {"yaw", 0, 0, TEXT, &o->tunnel.yaw, "tunnel "},
                                  {"pitch", 0, 0, TEXT, &o->tunnel.pitch, "tunnel "},
                                  {"material", 0, 0, TEXT, &o->tunnel.material, "tunnel "},
                                  {"minutes", 0, 0, TEXT, &o->tunnel.minutes, "tunnel "},
                                  {"rose", 0, 0, TEXT, &o->wind.rose, "wind "},
                                  {"station-roughness", 0, 0, TEXT, &o->wind.station_roughness, "wind "},
                                  {"markdown", 0, 0, G_OPTION_ARG_NONE, &o->markdown, "help "},
                                  {"help", 'h', 0, G_OPTION_ARG_NONE, &o->help},
                                  {"version", 0, 0, G_OPTION_ARG_NONE, &o->version},
                                  {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->words},
                                  {0}};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, false);
  g_option_context_add_main_entries(context, entries, NULL);
  g_auto(GStrv) arguments = g_strdupv(argv);
  g_autoptr(GError) problem = NULL;
  if (!g_option_context_parse_strv(context, &arguments, &problem))
    return error_set(error, STATUS_BAD_INPUT, "%s; `whorl help` lists the options", problem->message);
  if (!o->backend) o->backend = g_strdup("auto");
  o->command = o->words ? o->words[0] : NULL;
  o->argument = o->command ? o->words[1] : NULL;
  if (!all_belong(entries, o->command, error)) return false;
  if (o->argument && o->words[2] && !g_str_equal(o->command, "validate") && !g_str_equal(o->command, "sweep"))
    return error_set(error, STATUS_BAD_INPUT,
                     "`%s` is one word too many; give each setting its own --set, and quote any with spaces",
                     o->words[2]);
  if (o->output && !*o->output) return error_set(error, STATUS_BAD_INPUT, "--output is empty; name a folder");
  if (!option_number("--ratio", ratio, 1.1, 4, "a number from 1.1 to 4; write it like 1.5", &o->ratio, error))
    return false;
  if (!option_number("--ranks", ranks, 1, 65536, "a number from 1 to 65536; write it like 64", &o->ranks, error))
    return false;
  if (transport && !parse_transport(transport, &o->transport, error)) return false;
  return !wall_time || parse_duration(wall_time, &o->max_wall_seconds, error);
}

void options_free(Options *o) {
  g_strfreev(o->words);
  g_strfreev(o->overrides);
  g_strfreev(o->extensions);
  g_free(o->output);
  g_free(o->backend);
  g_free(o->bench_case);
  g_free(o->drainage.surface_tension);
  g_free(o->drainage.contact_angle);
  g_free(o->drainage.pressures);
  char *texts[] = {
      o->cells,        o->scan.voxel_size, o->scan.pore,      o->scan.threshold, o->scan.dims,
      o->scan.bits,    o->scan.axis,       o->tunnel.speed,   o->tunnel.scale,   o->tunnel.yaw,
      o->tunnel.pitch, o->tunnel.material, o->tunnel.minutes, o->wind.rose,      o->wind.station_roughness};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
}
