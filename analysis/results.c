#include "analysis/results.h"

void results_free(Results *r) {
  if (!r->results) return;
  for (guint i = 0; i < r->results->len; i++) g_free(results_at(r, i)->name);
  g_array_unref(r->results);
  for (int i = 0; i < r->solver->setup->hierarchy.count; i++) interpolation_free(&r->probes[i]);
  csv_free(&r->csv);
  if (r->between) g_array_unref(r->between);
  void *arrays[] = {r->rows, r->row, r->probes, r->probe_values, r->walls};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
  *r = (Results){0};
}

void results_append(Results *r, Error *error) {
  g_assert(r->row_count < r->capacity);
  memcpy(r->rows + r->row_count++ * r->width, r->row, r->width * sizeof *r->row);
  if (world_rank(r->solver->setup->world) == 0) csv_add_row(&r->csv, r->row, (int)r->width, error);
}

bool results_write_events(const Results *r) { return !node_given(r->solver->setup->c->root, "time.history_every"); }

void results_append_event(Results *r, Error *error) {
  g_array_append_vals(r->between, r->row, 1);
  if (world_rank(r->solver->setup->world) == 0 && results_write_events(r))
    csv_add_row(&r->csv, r->row, (int)r->width, error);
}

/* Loads a section of rows, matching the columns by name. A column that was not saved becomes NaN. The caller frees the
 * rows. */
static double *load_rows(const Results *r, Archive *archive, const char *section, const json_t *names, size_t *count) {
  const size_t width = COLUMN_RESULTS + json_array_size(names);
  *count = archive_records(archive, section, width * sizeof(double));
  g_autofree double *saved = g_malloc0_n(*count + 1, width * sizeof(double));
  double *rows = g_malloc_n(*count + 1, r->width * sizeof(double));
  archive_replicated(archive, section, width * sizeof(double), *count, saved);
  g_autoptr(GHashTable) column_of = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t column = COLUMN_RESULTS; column < width; column++) {
    const char *name = json_string_value(json_array_get(names, column - COLUMN_RESULTS));
    if (name) g_hash_table_insert(column_of, (char *)name, GSIZE_TO_POINTER(column));
  }
  for (size_t row = 0; row < *count; row++)
    memcpy(rows + row * r->width, saved + row * width, COLUMN_RESULTS * sizeof *rows);
  for (guint i = 0; i < r->results->len; i++) {
    const size_t column = GPOINTER_TO_SIZE(g_hash_table_lookup(column_of, results_at(r, i)->name));
    for (size_t row = 0; row < *count; row++)
      rows[row * r->width + COLUMN_RESULTS + i] = column ? saved[row * width + column] : NAN;
  }
  return rows;
}

static void load_history(Results *r, Archive *archive, const json_t *names) {
  g_free(r->rows);
  r->rows = load_rows(r, archive, "history", names, &r->row_count);
  r->capacity += r->row_count;
  r->rows = g_realloc_n(r->rows, r->capacity, r->width * sizeof(double));
  for (guint i = 0; i < r->results->len; i++)
    for (size_t row = 0; row < r->row_count; row++)
      if (isnan(r->rows[row * r->width + COLUMN_RESULTS + i])) g_array_index(r->results, Result, i).first_row = row + 1;
  if (!archive_has(archive, "events")) return;
  size_t count;
  g_autofree double *between = load_rows(r, archive, "events", names, &count);
  g_array_append_vals(r->between, between, (guint)count);
}

void results_archive(Results *r, Archive *archive) {
  json_t *names = json_array();
  for (guint i = 0; i < r->results->len; i++) json_array_append_new(names, json_string(results_at(r, i)->name));
  const json_t *saved = archive_fact(archive, "results", names);
  if (archive_loads(archive)) return load_history(r, archive, saved);
  archive_replicated(archive, "history", r->width * sizeof(double), r->row_count, r->rows);
  if (r->between->len)
    archive_replicated(archive, "events", r->width * sizeof(double), r->between->len, r->between->data);
}

bool results_begin_file(Results *r, Error *error) {
  for (size_t row = 0, event = results_write_events(r) ? 0 : r->between->len;
       row < r->row_count || event < r->between->len;)
    csv_add_row(&r->csv, results_next_row(r, &row, &event), (int)r->width, error);
  return csv_flush(&r->csv, error);
}

int results_find(const Results *r, const char *name) {
  for (guint i = 0; i < r->results->len; i++)
    if (g_str_equal(results_at(r, i)->name, name)) return (int)i;
  return -1;
}

double results_scale(const Results *r, size_t index, const double *largest) {
  const Case *c = r->solver->setup->c;
  const Result *result = results_at(r, index);
  /* The pressures of a creeping flow scale with mu U / L, and not with rho U^2. */
  const double speed = case_flow_speed(c), viscous_speed = c->fluid.kinematic_viscosity / c->reference.length;
  double scale = g_str_equal(result->unit, "Pa") ? c->fluid.density * speed * fmax(speed, viscous_speed) : 0;
  if (case_is_closed(c) && g_str_has_suffix(result->name, ".flow_rate"))
    scale = speed * pow(c->reference.length, c->dimensions - 1);
  const char *force = g_str_equal(result->unit, "N m") ? "N" : g_str_equal(result->unit, "N m/m") ? "N/m" : NULL;
  for (size_t k = 0; k < r->results->len; k++) {
    if (results_at(r, k)->is_derived && k != index) continue;
    if (g_str_equal(results_at(r, k)->unit, result->unit)) scale = fmax(scale, largest[k]);
    if (!g_strcmp0(results_at(r, k)->unit, force)) scale = fmax(scale, largest[k] * c->reference.length);
  }
  return scale;
}
