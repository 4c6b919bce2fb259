/* Implements libwhorl's public functions on top of run/. api/whorl.h documents them. */
#include "api/whorl.h"

#include "analysis/field_reader.h"
#include "analysis/measure.h"
#include "base/text.h"
#include "case/extensions.h"
#include "case/read.h"
#include "case/syntax.h"
#include "cpu/backend.h"
#include "numerics/threads.h"
#include "run/run.h"
#include "run/summary.h"
#include "run/time_loop.h"
#include "solver/reductions.h"
#include "solver/steering.h"
#include "solver/step.h"

struct Whorl {
  World *world;
  Error error, query; /* `error` makes all later calls fail; `query` only explains a refused question */
  int threads;        /* 0 until the number is chosen */
  char *backend, *folder;
  Node *file; /* the case file, until the start */
  GPtrArray *settings;
  Case *c;
  Simulation *simulation;
  FieldReader reader;
  WhorlWatch *watch;
  void *context;
  char *summary;
  int64_t measured_step; /* that of the results */
  int64_t owed;          /* the steps that were asked for and are not yet queued */
  bool results_are_stale;
};

/* The caller's locale and number of threads, which are restored at the end of each call. */
typedef struct {
  locale_t locale;
  int threads;
} Caller;

static Caller enter(const Whorl *w) {
  const Caller caller = {text_use_plain_locale(), cpu_threads()};
  if (w->threads) cpu_set_threads(w->threads);
  return caller;
}

static void leave(const Caller *caller) {
  uselocale(caller->locale);
  cpu_set_threads(caller->threads);
}

#define ENTER(w) __attribute__((cleanup(leave))) G_GNUC_UNUSED const Caller caller = enter(w)

const char *whorl_version(void) { return WHORL_VERSION; }

Whorl *whorl_create(MPI_Comm comm) {
  Whorl *w = g_new0(Whorl, 1);
  *w = (Whorl){.backend = g_strdup("auto"), .settings = g_ptr_array_new_null_terminated(8, g_free, true)};
  int has_mpi;
  MPI_Initialized(&has_mpi);
  if (has_mpi && comm != MPI_COMM_NULL)
    w->world = world_from_comm(&comm);
  else
    error_set(&w->error, STATUS_BAD_INPUT, "whorl_create has no communicator; call MPI_Init first, and give one");
  return w;
}

static World *own_mpi; /* all ranks, if Whorl has started MPI */

static void start_mpi(void) {
  int has_mpi;
  MPI_Initialized(&has_mpi);
  if (has_mpi) return;
  own_mpi = world_start(TRANSPORT_IPC);
  threads_widen_binding(own_mpi);
}

Whorl *whorl_create_world(void) {
  start_mpi();
  Whorl *w = whorl_create(MPI_COMM_WORLD);
  if (own_mpi) world_matches_launcher(own_mpi, &w->error);
  return w;
}

Whorl *whorl_create_fortran(int comm) { return whorl_create(MPI_Comm_f2c(comm)); }

void whorl_world_ranks(int *rank, int *count) {
  start_mpi();
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, count);
}

void whorl_end_mpi(int in_order) {
  if (own_mpi && (in_order || world_size(own_mpi) == 1)) world_free(g_steal_pointer(&own_mpi));
}

void whorl_free(Whorl *w) {
  if (!w) return;
  field_reader_free(&w->reader);
  simulation_free(w->simulation);
  case_free(w->c);
  world_free(w->world);
  g_ptr_array_unref(w->settings);
  node_free(w->file);
  g_free(w->backend);
  g_free(w->summary);
  g_free(w->folder);
  g_free(w);
}

const char *whorl_error(const Whorl *w) { return error_ok(&w->error) ? w->query.message : w->error.message; }
static int status(const Whorl *w) { return (int)w->error.status; }

static int refuse_query(Whorl *w, const Error *why) {
  w->query = *why;
  return (int)why->status;
}

static bool is_before_start(Whorl *w, const char *call) {
  return error_ok(&w->error) &&
         (!w->simulation || error_set(&w->error, STATUS_BAD_INPUT, "%s comes after the start; call it before", call));
}

static bool has_started(Whorl *w, const char *call) {
  return error_ok(&w->error) && (w->simulation || error_set(&w->error, STATUS_BAD_INPUT,
                                                            "%s comes before the start; call whorl_start first", call));
}

static bool takes_text(Whorl *w, const char *call, const char *text) {
  if (!text) error_set(&w->error, STATUS_BAD_INPUT, "%s was given NULL; give it a text", call);
  return is_before_start(w, call);
}

int whorl_read_case(Whorl *w, const char *path) {
  ENTER(w);
  if (!takes_text(w, __func__, path)) return status(w);
  node_free(w->file);
  /* The files that it names are read at the start, when the caller may have moved to another folder. */
  g_autofree char *here = g_get_current_dir(),
                  *whole = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
  w->file = syntax_read_file(whole, &w->error);
  world_agree(w->world, &w->error);
  return status(w);
}

int whorl_use_backend(Whorl *w, const char *name) {
  if (!takes_text(w, __func__, name)) return status(w);
  g_free(w->backend);
  w->backend = g_strdup(name);
  return WHORL_OK;
}

int whorl_set(Whorl *w, const char *format, ...) {
  ENTER(w);
  va_list arguments;
  va_start(arguments, format);
  if (is_before_start(w, __func__)) g_ptr_array_add(w->settings, g_strdup_vprintf(format, arguments));
  va_end(arguments);
  return status(w);
}

int whorl_set_text(Whorl *w, const char *setting) {
  return takes_text(w, __func__, setting) ? whorl_set(w, "%s", setting) : status(w);
}

int whorl_on_progress(Whorl *w, WhorlWatch *watch, void *context) {
  w->watch = watch;
  w->context = context;
  return status(w);
}

static Stop report_progress(const Simulation *s, void *context) {
  const Whorl *w = context;
  const double share = (double)solver_step(s->solver) / (double)s->setup->numerics.steps;
  return w->watch && w->watch(w->context, solver_time(s->solver), share, simulation_mlups(s)) ? STOP_SIGNAL : STOP_NONE;
}

int whorl_load_extension(Whorl *w, const char *path) {
  if (!is_before_start(w, __func__)) return status(w);
  extension_load(path, &w->error);
  world_agree(w->world, &w->error);
  return status(w);
}

static bool prepare(Whorl *w, const char *folder, int flags) {
  char **settings = (char **)w->settings->pdata;
  Hardware hardware;
  w->folder = g_strdup(folder);
  w->c = w->file ? case_from_tree(g_steal_pointer(&w->file), settings, &w->error)
                 : case_from_text("the case", "", settings, &w->error);
  if (!world_agree(w->world, &w->error) || !hardware_choose(&hardware, w->world, w->backend, false, &w->error))
    return false;
  w->threads = cpu_threads();
  w->c->may_pass_end = true;
  const RunOptions options = {w->folder, flags & WHORL_FORCE, flags & WHORL_RESUME, .progress = report_progress,
                              .context = w};
  w->simulation = simulation_create(w->c, w->world, hardware, options, &w->error);
  return w->simulation;
}

static bool measure(Whorl *w) {
  Simulation *s = w->simulation;
  w->measured_step = solver_step(s->solver);
  w->results_are_stale = false;
  results_measure(&s->results);
  sums_gather_flow(s->solver, TOTALS_FLOW);
  const FlowSums flow = sums_take_flow(s->solver, TOTALS_FLOW);
  device_finish(s->device, &w->error);
  if (!s->clipped) simulation_note_clipping(s);
  if (!results_complete(&s->results, &flow) ||
      (double)sums_clipped(s->solver) > setup_cell_counts(s->setup).fluid_cells)
    error_set(&w->error, STATUS_DIVERGED, "the flow diverged by t = %g s; whorl_run would tell where and why",
              solver_time(s->solver));
  return world_agree(w->world, &w->error);
}

int whorl_run(Whorl *w, const char *folder, int flags) {
  ENTER(w);
  if (!folder || !*folder || flags & ~(WHORL_RESUME | WHORL_FORCE))
    error_set(&w->error, STATUS_BAD_INPUT,
              "whorl_run has no folder, or flags that it does not know; give WHORL_RESUME, WHORL_FORCE or 0");
  if (is_before_start(w, __func__) && prepare(w, folder, flags)) simulation_run(w->simulation, &w->error);
  if (error_ok(&w->error) && w->simulation) w->measured_step = solver_step(w->simulation->solver);
  return status(w);
}

const char *whorl_ending(const Whorl *w) {
  return w->simulation && w->simulation->ending != END_CHECKED ? ending_names[w->simulation->ending] : "";
}

int whorl_start(Whorl *w) {
  ENTER(w);
  if (is_before_start(w, __func__) && prepare(w, "", 0) && simulation_start(w->simulation, &w->error)) measure(w);
  return status(w);
}

/* Queues the steps that are owed, except the last `kept`. */
static bool catch_up(Whorl *w, int64_t kept) {
  Solver *solver = w->simulation->solver;
  while (w->owed > kept && error_ok(&w->error)) {
    const int64_t step = solver_step(solver), watched = w->measured_step + MOST_STEPS_UNWATCHED,
                  next = step + MIN(w->owed - kept, watched - step);
    w->owed -= next - step;
    solver_advance(solver, next, kept ? watched : next, false);
    if (next == watched || world_size(w->world) > 1) measure(w);
  }
  return error_ok(&w->error);
}

static bool has_caught_up(Whorl *w, const char *call) { return has_started(w, call) && catch_up(w, 0); }

/* Returns whether the handle is usable, once the results are those of the present step. */
static bool is_up_to_date(Whorl *w, const char *call) {
  return has_caught_up(w, call) &&
         ((w->measured_step == solver_step(w->simulation->solver) && !w->results_are_stale) || measure(w));
}

/* Single steps are gathered into batches. The last two wait, since a question would need their forces. On several ranks
 * none waits, because callers expect that any one rank may ask. */
int whorl_advance(Whorl *w, int64_t steps) {
  enum { GATHERED = 4 * BATCH_STEPS, MEASURED = 2 };
  ENTER(w);
  if (!has_started(w, __func__)) return status(w);
  if (steps < 0) error_set(&w->error, STATUS_BAD_INPUT, "whorl_step cannot go back; give 0 steps or more");
  w->owed += CLAMP(steps, 0, INT64_MAX / 2 - w->owed);
  if (world_size(w->world) > 1)
    catch_up(w, 0);
  else if (w->owed >= GATHERED + MEASURED)
    catch_up(w, MEASURED + (w->owed - MEASURED) % BATCH_STEPS);
  return status(w);
}

int whorl_step(Whorl *w, int64_t steps) {
  ENTER(w);
  if (has_started(w, __func__) && whorl_advance(w, steps) == WHORL_OK) is_up_to_date(w, __func__);
  return status(w);
}

int whorl_change(Whorl *w, const char *key, const char *value) {
  ENTER(w);
  Error why = {0};
  if (!has_caught_up(w, __func__)) return status(w);
  if (!solver_change(w->simulation->solver, key, value, &why)) return refuse_query(w, &why);
  if (world_size(w->world) > 1) measure(w);
  w->results_are_stale = world_size(w->world) == 1;
  return status(w);
}

const char *whorl_summary(Whorl *w) {
  ENTER(w);
  if (!has_caught_up(w, __func__)) return NULL;
  json_t *summary = world_rank(w->world) == 0 ? summary_json(w->simulation) : NULL;
  g_autofree char *text = summary ? json_dumps(summary, JSON_COMPACT) : NULL;
  json_decref(summary);
  g_free(w->summary);
  return w->summary = world_all_gather(w->world, text, text ? strlen(text) : 0, &(size_t){0});
}

int whorl_state_hash(Whorl *w, uint64_t *hash) {
  ENTER(w);
  if (is_up_to_date(w, __func__)) *hash = sums_state_hash(w->simulation->solver);
  return status(w);
}

static int refuse_result(Whorl *w, const char *name) {
  Error why = {0};
  error_set(&why, STATUS_BAD_INPUT, "there is no result `%s`; whorl_result_name lists them", name);
  return refuse_query(w, &why);
}

int whorl_history(Whorl *w, const char *name, int64_t *rows, double *values) {
  if (!has_started(w, __func__)) return status(w);
  const Results *r = &w->simulation->results;
  const int result = results_find(r, name), column = g_str_equal(name, "time")   ? COLUMN_TIME
                                                     : g_str_equal(name, "step") ? COLUMN_STEP
                                                                                 : COLUMN_RESULTS + result;
  if (result < 0 && !g_strv_contains(KEYS("time", "step"), name)) return refuse_result(w, name);
  const size_t skipped = results_write_events(r) ? 0 : r->between->len;
  *rows = (int64_t)(r->row_count + r->between->len - skipped);
  for (size_t row = 0, event = skipped, k = 0; values && k < (size_t)*rows; k++)
    values[k] = results_next_row(r, &row, &event)[column];
  return WHORL_OK;
}

int whorl_clock(Whorl *w, int64_t *step, double *time_step) {
  if (!has_started(w, __func__)) return status(w);
  *step = solver_step(w->simulation->solver) + w->owed;
  *time_step = w->simulation->setup->numerics.units.time_step;
  return WHORL_OK;
}

int whorl_grid(Whorl *w, int cells[3], double origin[3], double *spacing) {
  if (!has_started(w, __func__)) return status(w);
  const Numerics *n = &w->simulation->setup->numerics;
  memcpy(cells, n->cells, sizeof n->cells);
  memcpy(origin, n->units.origin.at, sizeof n->units.origin.at);
  *spacing = n->units.spacing;
  return WHORL_OK;
}

const char *whorl_warning(const Whorl *w, int index) {
  const GPtrArray *warnings = w->simulation ? w->simulation->setup->warnings : NULL;
  return warnings && (guint)index < warnings->len ? warnings->pdata[index] : NULL;
}

const char *whorl_result_name(const Whorl *w, int index) {
  const Results *results = w->simulation ? &w->simulation->results : NULL;
  return results && results->results && (guint)index < results->results->len ? results_at(results, (size_t)index)->name
                                                                             : NULL;
}

int whorl_result(Whorl *w, const char *name, double *value) {
  ENTER(w);
  *value = NAN;
  if (!is_up_to_date(w, __func__)) return status(w);
  const int index = results_find(&w->simulation->results, name);
  if (index < 0) return refuse_result(w, name);
  *value = w->simulation->results.row[COLUMN_RESULTS + index];
  return WHORL_OK;
}

static bool can_read(Whorl *w, const char *call) {
  if (!is_up_to_date(w, call)) return false;
  if (!w->reader.solver) w->reader = field_reader_create(w->simulation->solver);
  device_finish(w->simulation->device, &w->error);
  return world_agree(w->world, &w->error);
}

int whorl_components(Whorl *w, const char *quantity, int *count) {
  ENTER(w);
  Quantity found;
  Error why = {0};
  *count = 0;
  if (!can_read(w, __func__)) return status(w);
  if (!field_reader_find(&w->reader, quantity, &found, &why)) return refuse_query(w, &why);
  *count = found.channels.count;
  return WHORL_OK;
}

int whorl_field(Whorl *w, const char *quantity, const int first[3], const int count[3], double *values) {
  ENTER(w);
  int components;
  const int found = whorl_components(w, quantity, &components);
  if (found != WHORL_OK) return found;
  Error why = {0};
  Box box;
  for (int a = 0; a < 3; a++) {
    const int cells = w->simulation->setup->numerics.cells[a];
    if (first[a] < 0 || count[a] < 1 || count[a] > cells - first[a]) {
      error_set(&why, STATUS_BAD_INPUT, "whorl_field: the box is empty or leaves the %d cells along %c; see whorl_grid",
                cells, 'x' + a);
      return refuse_query(w, &why);
    }
    box.low[a] = first[a];
    box.high[a] = first[a] + count[a];
  }
  field_reader_read(&w->reader, quantity, box, values, &w->error);
  return status(w);
}

static size_t array_bytes(const WhorlArray *a) {
  return (size_t)a->count[0] * (size_t)a->count[1] * (size_t)a->count[2] * (size_t)a->components *
         (size_t)a->number_bytes;
}

int whorl_array(Whorl *w, const char *quantity, int grid, WhorlArray *array) {
  ENTER(w);
  *array = (WhorlArray){0};
  const int found = whorl_components(w, quantity, &array->components);
  if (found != WHORL_OK) return found;
  Error why = {0};
  Solver *solver = w->simulation->solver;
  if (grid < 0 || grid >= solver->setup->hierarchy.count) {
    error_set(&why, STATUS_BAD_INPUT, "there is no grid %d; give one from 0 to %d", grid,
              solver->setup->hierarchy.count - 1);
    return refuse_query(w, &why);
  }
  const GridSetup *own = &solver->setup->grids[grid];
  const Backend *backend = solver->device->backend;
  array->device = backend->is_host ? -1 : solver->device->index;
  array->number_bytes = (int)numerics_scalar_bytes(&own->numerics);
  array->spacing = own->numerics.units.spacing;
  memcpy(array->first, own->voxels.block.first, sizeof array->first);
  memcpy(array->count, own->voxels.block.size, sizeof array->count);
  array->data = backend->allocate(MEMORY_DEVICE, array_bytes(array));
  if (!array->data)
    error_set(&why, STATUS_RESOURCES, "there is no room for %.3g GB of %s; free earlier arrays",
              1e-9 * (double)array_bytes(array), quantity);
  if (world_agree(w->world, &why))
    field_reader_fill(&w->reader, &solver->lattices[grid], quantity, array->data, &w->error);
  if (error_ok(&why) && world_agree(w->world, &w->error)) return WHORL_OK;
  whorl_array_free(array);
  return error_ok(&why) ? status(w) : refuse_query(w, &why);
}

void whorl_array_free(WhorlArray *array) {
  const Backend *backend = array->device < 0 ? &cpu_backend : hardware_cuda();
  if (array->data) backend->release(MEMORY_DEVICE, g_steal_pointer(&array->data), array_bytes(array));
}
