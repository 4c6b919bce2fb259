#include "solver/timings.h"

#include "base/clock.h"
#include "io/files.h"

enum { MAX_TIMED = 16, LEAST_SPANS = 4096, SPANS_A_GRID_STEP = 16, TIMELINE_STEPS = 10 };

/* One execution of a stage, between two events. */
typedef struct {
  int64_t step;
  int stage;
  Event begin, end;
  bool on_side;
} Span;

struct Timings {
  Device *device;
  const World *world;
  Csv csv;
  Error error;
  const char *names[MAX_TIMED];
  double total[MAX_TIMED];
  int stages;
  Span *spans; /* a ring */
  size_t capacity, spans_a_step;
  size_t oldest, next;
  double *seconds;
  int64_t first_step, last_step;
  char *timeline_path;
  Event origin;
};

Timings *timings_create(Device *device, const World *world, const char *folder, size_t grid_steps) {
  Timings *t = g_new0(Timings, 1);
  t->device = device;
  t->world = world;
  t->csv = csv_create(g_build_filename(folder, "timings.csv", NULL), g_strdup("step"));
  t->timeline_path = g_build_filename(folder, "timeline.json", NULL);
  t->origin = device_event(device, true);
  t->spans_a_step = SPANS_A_GRID_STEP * (grid_steps + 3);
  t->capacity = MAX(LEAST_SPANS, (TIMELINE_STEPS + 2) * t->spans_a_step);
  t->spans = g_new(Span, t->capacity);
  t->seconds = g_new(double, t->capacity);
  for (size_t i = 0; i < t->capacity; i++)
    t->spans[i] = (Span){0, 0, device_event(device, true), device_event(device, true)};
  return t;
}

void timings_free(Timings *t) {
  if (!t) return;
  csv_free(&t->csv);
  g_free(t->timeline_path);
  g_free(t->spans);
  g_free(t->seconds);
  g_free(t);
}

int timings_add_stage(Timings *t, const char *name) {
  if (!t) return 0;
  for (int stage = 0; stage < t->stages; stage++)
    if (g_str_equal(t->names[stage], name)) return stage;
  g_assert(t->stages < MAX_TIMED);
  g_autofree char *before = t->csv.header;
  t->csv.header = g_strconcat(before, ",", name, NULL);
  t->names[t->stages] = name;
  return t->stages++;
}

void stage_begin(Timings *t, const Device *device, const char *name, int stage, int64_t step, Stream stream) {
  if (device->backend->range_begin) device->backend->range_begin(name);
  if (!t) return;
  g_assert(t->next - t->oldest < t->capacity);
  Span *span = &t->spans[t->next % t->capacity];
  span->step = step;
  span->stage = stage;
  span->on_side = stream != device->main;
  if (!t->next) t->first_step = step;
  t->last_step = step;
  device->backend->event_record(span->begin, stream);
}

void stage_end(Timings *t, const Device *device, Stream stream) {
  if (t) device->backend->event_record(t->spans[t->next++ % t->capacity].end, stream);
  if (device->backend->range_end) device->backend->range_end();
}

/* Writes the rows of timings.csv for the steps before `step`, and releases their spans. Collective. */
static void write_steps_before(Timings *t, int64_t step) {
  size_t count = 0;
  for (; t->oldest + count < t->next && t->spans[(t->oldest + count) % t->capacity].step < step; count++) {
    const Span *span = &t->spans[(t->oldest + count) % t->capacity];
    t->device->backend->event_wait(span->end);
    t->seconds[count] = t->device->backend->event_seconds(span->begin, span->end);
    t->total[span->stage] += t->seconds[count];
  }
  world_max_each(t->world, t->seconds, count);
  double row[1 + MAX_TIMED] = {0};
  for (size_t i = 0; i < count; i++) {
    const Span *span = &t->spans[t->oldest++ % t->capacity];
    row[0] = (double)span->step;
    row[1 + span->stage] += round(1e7 * t->seconds[i]) / 1e4;
    if (i + 1 < count && t->spans[t->oldest % t->capacity].step == span->step) continue;
    if (world_rank(t->world) == 0) csv_add_row(&t->csv, row, 1 + t->stages, &t->error);
    memset(row, 0, sizeof row);
  }
}

void timings_make_room(Timings *t, int64_t step) {
  if (t && t->next - t->oldest > t->capacity - t->spans_a_step)
    write_steps_before(t, (t->spans[t->oldest % t->capacity].step + step) / 2);
}

typedef struct {
  double begin, seconds;
  int64_t step;
  int rank, stage, on_side;
} Bar;

/* Writes the last steps in the Trace Event format. A barrier gives the ranks' clocks a common origin. */
static void write_timeline(Timings *t) {
  const Backend *backend = t->device->backend;
  world_any(t->world, false);
  const double barrier = clock_seconds();
  backend->event_record(t->origin, t->device->main);
  backend->event_wait(t->origin);
  const double origin = clock_seconds() - barrier;
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(Bar));
  for (size_t i = t->next - MIN(t->next, t->capacity); i < t->next; i++) {
    const Span *span = &t->spans[i % t->capacity];
    if (span->step <= t->last_step - TIMELINE_STEPS) continue;
    const Bar bar = {origin - backend->event_seconds(span->begin, t->origin),
                     backend->event_seconds(span->begin, span->end),
                     span->step,
                     world_rank(t->world),
                     span->stage,
                     span->on_side};
    g_array_append_val(own, bar);
  }
  size_t bytes;
  g_autofree Bar *bars = world_gather(t->world, own->data, own->len * sizeof(Bar), &bytes);
  if (!bars) return;
  double start = INFINITY;
  for (size_t i = 0; i < bytes / sizeof(Bar); i++) start = MIN(start, bars[i].begin);
  json_t *events = json_array();
  for (const Bar *bar = bars; bar < bars + bytes / sizeof(Bar); bar++)
    json_array_append_new(events, json_pack("{ss ss si si sf sf s{sI}}", "name", t->names[bar->stage], "ph", "X", "pid",
                                            bar->rank, "tid", bar->on_side, "ts", 1e6 * (bar->begin - start), "dur",
                                            1e6 * bar->seconds, "args", "step", (json_int_t)bar->step));
  file_save_json(t->timeline_path, json_pack("{so}", "traceEvents", events), &t->error);
}

char *timings_finish(Timings *t, Error *error) {
  if (!t) return NULL;
  write_steps_before(t, INT64_MAX);
  write_timeline(t);
  if (world_rank(t->world) == 0) csv_flush(&t->csv, &t->error);
  if (!error_ok(&t->error)) error_set(error, t->error.status, "%s", t->error.message);
  const int ranks = world_size(t->world);
  g_autofree double *totals = g_malloc0_n((size_t)ranks, sizeof t->total);
  memcpy(totals + (size_t)world_rank(t->world) * MAX_TIMED, t->total, sizeof t->total);
  world_merge(t->world, totals, (size_t)ranks * sizeof t->total);
  GString *table = g_string_new("stage        mean (s)  slowest rank (s)  ms a step  imbalance\n");
  for (int stage = 0; stage < t->stages; stage++) {
    double mean = 0, most = 0;
    for (int rank = 0; rank < ranks; rank++) {
      mean += totals[rank * MAX_TIMED + stage] / ranks;
      most = MAX(most, totals[rank * MAX_TIMED + stage]);
    }
    g_string_append_printf(table, "%-10s %10.4f %17.4f %10.4f %9.1f%%\n", t->names[stage], mean, most,
                           1e3 * most / (double)MAX(t->last_step - t->first_step, 1),
                           mean > 0 ? 100 * (most / mean - 1) : 0);
  }
  return g_string_free(table, false);
}
