#include "analysis/results.h"

#include "analysis/result_writer.h"

void result_put(ResultWriter *writer, const char *what, const char *unit, ResultSource source, double value) {
  Results *r = writer->results;
  if (r->row) {
    r->row[writer->column++] = value + 0.0;
    return;
  }
  const Result result = {g_strconcat(writer->prefix, ".", what, NULL), unit, source};
  g_array_append_val(r->results, result);
}

void result_put_vector(ResultWriter *writer, char letter, const char *unit, ResultSource source, Vec value) {
  for (int a = 0; a < 3; a++)
    result_put(writer, (char[]){letter, (char)('x' + a), '\0'} + !letter, unit, source, value.at[a]);
}

static void put_all_but_flow(ResultWriter *writer) {
  write_surface_results(writer);
  write_probe_results(writer);
  write_heat_results(writer);
  write_particle_results(writer);
  write_tracer_results(writer);
}

static bool create_probes(Results *r, Error *error) {
  const Setup *setup = r->solver->setup;
  const GPtrArray *probes = setup->c->probes;
  g_autofree Vec *points = g_new(Vec, probes->len);
  for (guint i = 0; i < probes->len; i++) {
    const Probe *probe = probes->pdata[i];
    points[i] = probe->at;
    if (!point_in_domain(&setup->numerics, probe->at))
      return node_fail(probe->is.node, NULL, error,
                       "this point is outside the domain; give it in m, in the domain's coordinates");
  }
  size_t most = 0;
  FOR_EACH_GRID(grid, r->solver) {
    const Interpolation *plan = &r->probes[solver_grid_index(grid)];
    r->probes[solver_grid_index(grid)] = interpolation_create(grid, points, probes->len);
    most = MAX(most, plan->own->len);
    for (guint i = 0; i < probes->len; i++)
      if (interpolation_is_solid(plan, i))
        return node_fail(((const Probe *)probes->pdata[i])->is.node, NULL, error,
                         "this point is inside a body; move it to the surface or into the fluid");
  }
  const size_t bytes = 4 * numerics_scalar_bytes(&setup->numerics) * most;
  r->probe_scalars = device_allocate(r->solver->device, MEMORY_PINNED, bytes);
  device_need_scratch(r->solver->device, bytes);
  r->probe_values = g_new0(double, probe_width(r) * probes->len);
  return true;
}

bool results_create(Results *r, Solver *solver, const char *folder, Error *error) {
  const Numerics *n = &solver->setup->numerics;
  const guint surfaces = solver->setup->scene->surfaces->len;
  *r = (Results){solver, g_array_new(false, false, sizeof(Result)),
                 .probes = g_new0(Interpolation, solver->setup->hierarchy.count), .walls = g_new0(WallSums, surfaces)};
  if (!create_probes(r, error)) return false;
  ResultWriter writer = {r};
  write_flow_results(&writer, &(FlowSums){0});
  r->flow_results = r->results->len;
  put_all_but_flow(&writer);
  r->width = COLUMN_RESULTS + r->results->len;
  r->capacity = (size_t)((double)n->steps / n->history_every) + 3;
  r->rows = g_try_new(double, r->capacity * r->width);
  r->between = g_array_new(false, false, (guint)(r->width * sizeof(double)));
  r->row = g_new0(double, r->width);
  writer.column = COLUMN_RESULTS + r->flow_results;
  write_surface_results(&writer);

  GString *header = g_string_new("time,step");
  for (guint i = 0; i < r->results->len; i++) g_string_append_printf(header, ",%s", results_at(r, i)->name);
  r->csv = csv_create(g_build_filename(folder, "history.csv", NULL), g_string_free(header, false));
  return r->rows || error_set(error, STATUS_RESOURCES,
                              "there is no memory for %zu rows of history; raise time.history_every", r->capacity);
}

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

static void measure_channels(Results *r, Solver *solver, Interpolation *plan, Channels channels, double *values) {
  Device *device = solver->device;
  const size_t scalar_bytes = numerics_scalar_bytes(&solver->setup->numerics), own = plan->own->len;
  const ObserveArguments a = {
      .view = solver_view(solver), .cells = plan->cells, .channels = channels, .out = device->scratch};
  solver->kernels->evaluate(device->main, own, &a);
  device_download(device, r->probe_scalars, device->scratch, (size_t)channels.count * own * scalar_bytes);
  interpolation_fill(plan, channels.count, 0, own, r->probe_scalars, scalar_bytes);
  interpolation_interpolate(plan, solver->setup->world, channels.count, values, probe_width(r));
}

static void measure_probes(Results *r, Solver *solver, Interpolation *plan) {
  if (!plan->samples) return;
  Channels flow = channels_of(SCALAR_VELOCITY, 3);
  flow.channel[flow.count++].scalar = SCALAR_DENSITY;
  measure_channels(r, solver, plan, flow, r->probe_values);
  for (int k = 0; k < solver->setup->numerics.advected.count; k++)
    measure_channels(r, solver, plan, channels_of(SCALAR_ADVECTED + k, 1), r->probe_values + 4 + k);
}

void results_measure(Results *r) {
  Solver *solver = r->solver;
  FOR_EACH_GRID(grid, solver) measure_probes(r, grid, &r->probes[solver_grid_index(grid)]);
  sums_read_walls(solver, r->walls);
  r->row[COLUMN_TIME] = solver_time(solver);
  r->row[COLUMN_STEP] = (double)solver->step;
  ResultWriter writer = {r, COLUMN_RESULTS + r->flow_results};
  put_all_but_flow(&writer);
}

bool results_complete(Results *r, const FlowSums *flow) {
  write_flow_results(&(ResultWriter){r, COLUMN_RESULTS}, flow);
  return !flow->is_broken && !r->is_broken;
}

void results_append(Results *r, Error *error) {
  g_assert(r->row_count < r->capacity);
  memcpy(r->rows + r->row_count++ * r->width, r->row, r->width * sizeof *r->row);
  if (world_rank(r->solver->setup->world) == 0) csv_add_row(&r->csv, r->row, (int)r->width, error);
}

static bool writes_between(const Results *r) { return !node_given(r->solver->setup->c->root, "time.history_every"); }

void results_append_between(Results *r, Error *error) {
  g_array_append_vals(r->between, r->row, 1);
  if (world_rank(r->solver->setup->world) == 0 && writes_between(r)) csv_add_row(&r->csv, r->row, (int)r->width, error);
}

/* Columns are matched by name, and one that was not saved is not a number. Free it. */
static double *load_rows(const Results *r, Archive *archive, const char *section, const json_t *names, size_t *count) {
  const size_t width = COLUMN_RESULTS + json_array_size(names);
  *count = archive_records(archive, section, width * sizeof(double));
  g_autofree double *saved = g_malloc0_n(*count + 1, width * sizeof(double));
  double *rows = g_malloc_n(*count + 1, r->width * sizeof(double));
  archive_whole(archive, section, width * sizeof(double), *count, saved);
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
  archive_whole(archive, "history", r->width * sizeof(double), r->row_count, r->rows);
  if (r->between->len) archive_whole(archive, "events", r->width * sizeof(double), r->between->len, r->between->data);
}

bool results_begin_file(Results *r, Error *error) {
  for (size_t row = 0, event = writes_between(r) ? 0 : r->between->len; row < r->row_count || event < r->between->len;)
    csv_add_row(&r->csv, results_next_row(r, &row, &event), (int)r->width, error);
  return csv_flush(&r->csv, error);
}

int results_find(const Results *r, const char *name) {
  for (guint i = 0; i < r->results->len; i++)
    if (g_str_equal(results_at(r, i)->name, name)) return (int)i;
  return -1;
}
