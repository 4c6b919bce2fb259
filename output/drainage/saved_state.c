#include "output/drainage/saved_state.h"

#include "io/archive.h"

enum { MOST_POINTS = 100000 };

static json_t *settings_of(const Drainage *d) {
  const DrainageSettings *s = &d->settings;
  json_t *pressures = json_array();
  for (guint i = 0; i < s->pressures->len; i++)
    json_array_append_new(pressures, json_real(g_array_index(s->pressures, double, i)));
  return json_pack("{si sf sf sf so}", "axis", d->space->scan_axis[2], "surface_tension", s->tension, "contact_angle",
                   s->angle, "tolerance", s->tolerance, "pressures", pressures);
}

static void transfer(Archive *archive, Drainage *d) {
  DrainageState *state = &d->state;
  int64_t points = state->points->len;
  archive_count(archive, "point_count", &points, MOST_POINTS);
  g_array_set_size(state->points, (guint)CLAMP(points, 0, MOST_POINTS));
  archive_replicated(archive, "points", sizeof(DrainagePoint), state->points->len, state->points->data);
  archive_replicated(archive, "permeability", sizeof(double), 1, &state->permeability);
  archive_replicated(archive, "permeability_error", sizeof(double), 1, &state->permeability_error);
  archive_replicated(archive, "rise", sizeof(double), 1, &state->rise);
  archive_replicated(archive, "shares", sizeof(float), d->space->count, state->shares);
  archive_replicated(archive, "entry_pressures", sizeof(float), d->space->count, state->entry_pressures);
}

bool drainage_state_save(Drainage *d, const char *path, Error *error) {
  Archive *archive = archive_create(d->world, path);
  archive_fact(archive, "settings", settings_of(d));
  archive_fact(archive, "is_complete", json_boolean(drainage_is_complete(d)));
  transfer(archive, d);
  return archive_close(archive, NULL, error);
}

bool drainage_state_load(Drainage *d, const char *path, Error *error) {
  if (!world_any(d->world, g_file_test(path, G_FILE_TEST_EXISTS))) return true;
  Archive *archive = archive_open(d->world, path, error);
  if (!archive) return false;
  json_t *settings = settings_of(d);
  if (json_equal(archive_fact(archive, "settings", NULL), settings))
    transfer(archive, d);
  else
    error_set(
        error, STATUS_BAD_INPUT,
        "%s was saved with another axis, surface tension, contact angle, tolerance or list of pressures; give the "
        "same options, or --force to begin again",
        path);
  json_decref(settings);
  return archive_close(archive, NULL, error);
}

bool drainage_state_is_unfinished(const World *world, const char *path) {
  Archive *archive = archive_open(world, path, &(Error){0});
  if (!archive) return false;
  const bool is_unfinished = json_is_false(archive_fact(archive, "is_complete", NULL));
  archive_close(archive, NULL, &(Error){0});
  return is_unfinished;
}
