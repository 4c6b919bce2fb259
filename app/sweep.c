/* `whorl sweep`: runs a case at each point of a sweep. Small points run side by side, on threads of each rank, since
 * processes would only take turns on a GPU. Large ones then run one after another, on all ranks together. */
#include "app/commands.h"
#include "app/run.h"
#include "app/sweep_report.h"
#include "base/clock.h"
#include "base/lines.h"
#include "case/read.h"
#include "cpu/backend.h"

#define SMALL_CELLS 2e6
#define MOST_CELL_BYTES 1000.0
#define REPORT_SECONDS 5
enum { MOST_ON_GPU = 16, POLL_MICROSECONDS = 10000 };

typedef struct {
  Sweep sweep;
  const Options *options;
  const World *world;
  Hardware hardware;
  Progress progress;
  double most_cells; /* of a small point */
  double report_at;  /* on the clock */
  /* The threads of the small points share the rest. */
  GMutex lock;
  GCond all_ready;
  int allocating; /* the points that are being set up or freed */
  int threads;    /* for each point */
  int stop;       /* a Stop */
  int left;       /* the points that this rank has yet to finish */
} Runner;

static Case *load_point(const Runner *r, guint point, Error *error) {
  g_autoptr(GPtrArray) settings = g_ptr_array_new_null_terminated(8, g_free, true);
  for (char **given = r->options->overrides; given && *given; given++) add_line(settings, "%s", *given);
  for (guint k = 0; k < r->sweep.keys->len; k++)
    add_line(settings, "%s=%s", sweep_key(&r->sweep, k)->key, swept_value(sweep_key(&r->sweep, k), point));
  return case_load(r->options->argument, (char **)settings->pdata, error);
}

/* Estimates a case's cells without setting it up. A body is taken to have a tenth of the domain's cross-section. */
static double rough_cells(const Case *c) {
  if (!node_given(c->root, "domain.size")) return c->domain.cells > 0 ? c->domain.cells : INFINITY;
  if (c->domain.cells > 0) return c->domain.cells;
  double coarse = 1, cells = 0;
  for (int a = 0; a < c->dimensions; a++) coarse *= c->domain.size.at[a] / c->domain.spacing;
  for (guint i = 0; i < c->refinements->len; i++) {
    const Refinement *region = case_refinement(c, i);
    const double spacing = ldexp(c->domain.spacing, -(int)region->level);
    double own = 1;
    for (int a = 0; a < c->dimensions; a++)
      own *= MIN(region->max.at[a] - region->min.at[a] + 2 * region->distance, c->domain.size.at[a]) / spacing;
    const double across = pow(coarse, 1.0 / c->dimensions) * c->domain.spacing / spacing;
    cells += region->around ? 0.1 * pow(across, c->dimensions - 1) * MAX(region->distance / spacing, 8) : own;
  }
  return coarse + cells;
}

static char *point_folder(const Runner *r, guint point) {
  return g_build_filename(r->sweep.folder, r->sweep.points[point].name, NULL);
}

/* Keeps what the table needs of a summary, and releases the rest. */
static json_t *excerpt(json_t *summary) {
  json_t *kept = summary ? json_object() : NULL;
  for (const char *const *key = KEYS("status", "error", "answer", "warnings", "results"); kept && *key; key++)
    json_object_set(kept, *key, json_object_get(summary, *key));
  json_decref(summary);
  return kept;
}

/* A point is done if its folder has the end of a run of the same case. */
static void find_earlier(Runner *r, guint point, const Case *c, Error *error) {
  g_autofree char *folder = point_folder(r, point);
  r->sweep.points[point].summary = excerpt(finished_summary(r->options, folder, c, error));
  r->sweep.points[point].is_done = r->sweep.points[point].summary;
}

/* Reads every point's case, so that a mistake shows before any has run. */
static bool survey(Runner *r, Error *error) {
  g_autofree uint8_t *is_done = g_malloc0(r->sweep.count);
  for (guint i = 0; i < r->sweep.count && error_ok(error); i++) {
    Error problem = {0};
    g_autoptr(Case) c = load_point(r, i, &problem);
    g_autofree char *name = sweep_describe(&r->sweep, i, NULL, " ");
    if (!c) {
      error_set(error, problem.status, "at %s: %s", name, problem.message);
      break;
    }
    r->sweep.points[i].is_small = rough_cells(c) <= SMALL_CELLS;
    if (r->sweep.points[i].is_small) r->most_cells = MAX(r->most_cells, rough_cells(c));
    if (world_rank(r->world) == 0) find_earlier(r, i, c, error);
    is_done[i] = r->sweep.points[i].is_done;
  }
  if (!world_agree(r->world, error)) return false;
  world_merge(r->world, is_done, r->sweep.count);
  for (guint i = 0; i < r->sweep.count; i++) r->sweep.points[i].is_done = is_done[i];
  return true;
}

static json_t *read_summary(const Runner *r, guint point) {
  g_autofree char *path = g_build_filename(r->sweep.folder, r->sweep.points[point].name, "summary.json", NULL);
  return excerpt(json_load_file(path, 0, NULL));
}

typedef struct {
  Runner *runner;
  bool allocates;
} Turn;

/* CUDA makes an allocation wait for the steps of all other points. So those pause meanwhile. */
static void set_allocating(Turn *turn, bool allocates) {
  Runner *r = turn->runner;
  if (r->hardware.backend->is_host) return;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&r->lock);
  r->allocating += allocates - turn->allocates;
  turn->allocates = allocates;
  if (!r->allocating) g_cond_broadcast(&r->all_ready);
}

static Stop wait_for_others(void *context) {
  Turn *turn = context;
  Runner *r = turn->runner;
  if (turn->allocates) set_allocating(turn, false);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&r->lock);
  while (r->allocating) g_cond_wait(&r->all_ready, &r->lock);
  return (Stop)g_atomic_int_get(&r->stop);
}

static void run_point(Runner *r, guint point, const World *world, Hardware hardware, bool shows_progress) {
  Error failure = {0};
  g_autofree char *folder = point_folder(r, point);
  Options options = *r->options;
  options.output = folder;
  options.resume = !options.force;
  Progress progress = r->progress;
  progress.prints &= shows_progress;
  Turn turn = {r};
  set_allocating(&turn, true);
  Job job = {&progress,
             .is_silent = true,
             .c = load_point(r, point, &failure),
             .study_folder = r->sweep.folder,
             .hardware = &hardware,
             .between_steps = wait_for_others,
             .context = &turn};
  if (world_agree(world, &failure) && job_prepare(&job, &options, world, false, &failure)) job_run(&job, &failure);
  set_allocating(&turn, true);
  job_free(&job);
  set_allocating(&turn, false);
  if (progress.stop) g_atomic_int_set(&r->stop, progress.stop);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&r->lock);
  SweepPoint *p = &r->sweep.points[point];
  if (world_rank(world) > 0) return;
  p->failure = failure;
  p->is_done = true;
  if (error_ok(&failure) || failure.status == STATUS_DIVERGED) p->summary = read_summary(r, point);
  g_autofree char *line = sweep_point_line(&r->sweep, point);
  if (!r->options->quiet) puts(line);
  fflush(stdout);
  if (!error_ok(&failure)) fprintf(stderr, "%s: %s\n", p->name, failure.message);
}

static bool is_stopped(Runner *r) { return g_atomic_int_get(&r->stop) || progress_asks_to_stop(&r->progress); }

static void run_small_point(void *point_after, void *context) {
  Runner *r = context;
  World *alone = world_alone();
  cpu_set_threads(r->threads);
  if (!is_stopped(r)) run_point(r, GPOINTER_TO_UINT(point_after) - 1, alone, r->hardware, false);
  world_free(alone);
  g_atomic_int_add(&r->left, -1);
}

static bool write_report(Runner *r, bool goes_on, Error *error) {
  if (world_rank(r->world) > 0 || (goes_on && clock_seconds() < r->report_at)) return true;
  g_autofree char *title = g_path_get_basename(r->options->argument);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&r->lock);
  const double start = clock_seconds();
  sweep_report_write(&r->sweep, title, goes_on, error);
  r->report_at = clock_seconds() + MAX(REPORT_SECONDS, 100 * (clock_seconds() - start));
  return error_ok(error);
}

/* The ranks take the small points in turn. Meanwhile this thread passes a request to stop on to the other ranks. */
static void run_small_points(Runner *r) {
  const Hardware whole = r->hardware;
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(guint));
  for (guint i = 0, waiting = 0; i < r->sweep.count; i++)
    if (r->sweep.points[i].is_small && !r->sweep.points[i].is_done &&
        (int)(waiting++ % (guint)world_size(r->world)) == world_rank(r->world))
      g_array_append_val(own, i);
  const double fit = (double)MIN(whole.memory, whole.host_memory) / (MOST_CELL_BYTES * MAX(r->most_cells, 1));
  const int at_once = (int)MAX(1, MIN(MIN(fit, own->len), whole.backend->is_host ? cpu_threads() : MOST_ON_GPU));
  r->threads = MAX(1, cpu_threads() / at_once);
  r->left = (int)own->len;
  r->hardware.memory /= (size_t)at_once;
  r->hardware.is_crowded = at_once > 1;
  GThreadPool *pool = g_thread_pool_new(run_small_point, r, at_once, true, NULL);
  for (guint k = 0; k < own->len; k++)
    g_thread_pool_push(pool, GUINT_TO_POINTER(g_array_index(own, guint, k) + 1), NULL);
  for (double most[2] = {1}; most[0] > 0;) {
    g_usleep(POLL_MICROSECONDS);
    write_report(r, true, &(Error){0});
    most[0] = g_atomic_int_get(&r->left);
    most[1] = g_atomic_int_get(&r->stop);
    world_max_each(r->world, most, 2);
    if (most[1] > 0) g_atomic_int_set(&r->stop, (int)most[1]);
  }
  g_thread_pool_free(pool, false, true);
  r->hardware = whole;
}

/* Tells rank 0 how the other ranks' points have ended. */
static void collect_points(Runner *r) {
  typedef struct {
    guint point;
    Error failure;
  } Outcome;
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(Outcome));
  for (guint i = 0; i < r->sweep.count && world_rank(r->world) > 0; i++)
    if (r->sweep.points[i].summary || !error_ok(&r->sweep.points[i].failure))
      g_array_append_vals(own, &(Outcome){i, r->sweep.points[i].failure}, 1);
  size_t bytes;
  g_autofree Outcome *all = world_gather(r->world, own->data, own->len * sizeof(Outcome), &bytes);
  for (size_t k = 0; all && k < bytes / sizeof *all; k++) {
    r->sweep.points[all[k].point].failure = all[k].failure;
    if (error_ok(&all[k].failure) || all[k].failure.status == STATUS_DIVERGED)
      r->sweep.points[all[k].point].summary = read_summary(r, all[k].point);
  }
}

/* A sweep survives points that diverge, unless all do. Any other failure gives its exit status. */
static bool conclude(Runner *r, Error *error) {
  guint diverged = 0, open = 0;
  if (!write_report(r, false, error)) return false;
  for (const SweepPoint *p = r->sweep.points; p < r->sweep.points + r->sweep.count; p++) {
    diverged += g_str_equal(sweep_status(p), "diverged");
    open += g_strv_contains(KEYS("stopped", "waiting"), sweep_status(p));
    if (g_strv_contains(KEYS("refused", "failed"), sweep_status(p)))
      error_set(error, p->failure.status, "not all points could run; the first is %s", p->name);
  }
  if (diverged == r->sweep.count) error_set(error, STATUS_DIVERGED, "the flow diverged at every point");
  if (r->progress.prints && open)
    printf("%u points are left; give the command again, without --force, to go on.\n", open);
  if (r->progress.prints) printf("Open %s/report.html in a browser, or sweep.csv in a spreadsheet.\n", r->sweep.folder);
  return error_ok(error);
}

static bool run_sweep(Runner *r, Error *error) {
  const Options *o = r->options;
  if (!survey(r, error) || !hardware_choose(&r->hardware, r->world, o->backend, false, error)) return false;
  g_auto(Folder) folder = folder_of(r->world, r->sweep.folder, o->force, true);
  if (!folder_prepare_series(&folder, "sweep", KEYS("sweep.csv", "report.html"), error)) return false;
  guint done = 0;
  for (guint i = 0; i < r->sweep.count; i++) done += r->sweep.points[i].is_done;
  if (r->progress.prints)
    printf("%u points, of which %u are done already, on %s\n", r->sweep.count, done, r->hardware.choice);
  fflush(stdout);
  run_small_points(r);
  collect_points(r);
  for (guint i = 0; i < r->sweep.count; i++) {
    if (r->sweep.points[i].is_small || r->sweep.points[i].is_done || world_any(r->world, is_stopped(r))) continue;
    write_report(r, true, &(Error){0});
    run_point(r, i, r->world, r->hardware, true);
  }
  if (world_rank(r->world) == 0) conclude(r, error);
  return world_agree(r->world, error);
}

bool command_sweep(const Options *options, const World *world, Error *error) {
  if (!case_options_check(options, error)) return false;
  /* By default CUDA has only 8 queues, and the streams of points that share one wait for each other. */
  g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", false);
  Runner r = {.options = options,
              .world = world,
              .progress = progress_create(world_rank(world) == 0 && !options->quiet, options->max_wall_seconds)};
  g_mutex_init(&r.lock);
  g_cond_init(&r.all_ready);
  if (sweep_read(&r.sweep, options->words + 2, error)) {
    r.sweep.folder = study_folder(options);
    run_sweep(&r, error);
  }
  sweep_free(&r.sweep);
  g_cond_clear(&r.all_ready);
  g_mutex_clear(&r.lock);
  return error_ok(error);
}
