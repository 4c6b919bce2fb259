/* `validate`: runs the cases of validation/list.cfg, and compares them with their references. */
#include "app/commands.h"
#include "app/comparison.h"
#include "app/embedded.h"
#include "app/run.h"
#include "base/clock.h"
#include "case/read.h"
#include "case/syntax.h"
#include "run/output_folder.h"
#include "run/run.h"

typedef struct {
  const Options *options;
  const World *world;
  const char *folder;
  Progress progress; /* it prints nothing */
  bool prints;
  json_t *cases;
} Validation;

static bool check_names(const Node *list, char **names, Error *error) {
  g_autoptr(GString) all = g_string_new("");
  for (guint i = 0; i < node_length(list); i++)
    g_string_append_printf(all, "%s%s", i ? ", " : "", node_child(list, i)->name);
  for (; *names; names++)
    if (strchr(*names, '.') || !node_find(list, *names))
      return error_set(error, STATUS_BAD_INPUT, "there is no validation case `%.100s`; they are %s", *names, all->str);
  return true;
}

/* Writes a case's surface into the validation's folder, from where the case reads it. Collective. */
static bool write_surface(const Validation *v, const char *source, Error *error) {
  g_autofree char *name = g_path_get_basename(source), *path = g_build_filename(v->folder, name, NULL);
  if (!folder_prepare_file(v->world, v->folder, name, v->options->force, error)) return false;
  if (world_rank(v->world) == 0) file_save(path, embedded_text(source), strlen(embedded_text(source)), error);
  return world_agree(v->world, error);
}

/* The user's settings come last. */
static Case *load_case(const Validation *v, const Node *entry, Error *error) {
  const char *source = node_text(entry, "case");
  const bool has_surface = node_given(entry, "surface");
  if (has_surface && !write_surface(v, node_text(entry, "surface"), error)) return NULL;
  g_autofree char *name = g_path_get_basename(source), *beside_surface = g_build_filename(v->folder, name, NULL);
  g_autoptr(GPtrArray) settings = g_ptr_array_new_null_terminated(8, NULL, true);
  const Node *own = node_find(entry, "set");
  g_ptr_array_add(settings, "outputs.final=false");
  for (guint i = 0; own && i < node_length(own); i++) g_ptr_array_add(settings, node_child(own, i)->text);
  for (char **given = v->options->overrides; given && *given; given++) g_ptr_array_add(settings, *given);
  return case_from_text(has_surface ? beside_surface : source, embedded_text(source), (char **)settings->pdata, error);
}

static void print_comparison(const char *name, const json_t *comparison) {
  const json_t *measured = json_object_get(comparison, "measured");
  printf("%-17s %-30s ", name, json_string_value(json_object_get(comparison, "what")));
  if (json_is_array(measured))
    printf("%23s ", "a curve");
  else
    printf("%11.6g %11.6g ", json_number_value(measured), json_number_value(json_object_get(comparison, "reference")));
  printf("%9.2g%% %8.2g%%  %s\n", 100 * json_number_value(json_object_get(comparison, "error")),
         100 * json_number_value(json_object_get(comparison, "tolerance")),
         json_is_true(json_object_get(comparison, "passed")) ? "ok" : "FAILED");
}

/* Evaluates an entry's checks on rank 0, and returns whether all passed. A run that could not finish has failed. */
static bool judge(Validation *v, const Node *entry, const Simulation *s, Error *fault, double seconds) {
  json_t *comparisons = json_array();
  const Node *checks = node_find(entry, "checks");
  bool passed = true;
  for (guint i = 0; i < node_length(checks) && error_ok(fault); i++) {
    json_t *comparison = comparison_make(node_child(checks, i), s, fault);
    if (comparison && v->prints) print_comparison(i ? "" : entry->name, comparison);
    passed &= json_is_true(json_object_get(comparison, "passed"));
    json_array_append_new(comparisons, comparison);
  }
  if (v->prints && !error_ok(fault)) printf("%-17s FAILED: %s\n", entry->name, fault->message);
  fflush(stdout);
  passed &= error_ok(fault);
  json_object_set_new(v->cases, entry->name,
                      json_pack("{ss ss sb sb sf so}", "about", node_text(entry, "about"), "credit",
                                node_text(entry, "credit"), "full", node_given(entry, "full"), "passed", passed,
                                "seconds", seconds, "checks", comparisons));
  return passed;
}

static bool run_entry(Validation *v, const Node *entry, Hardware hardware, Error *error) {
  const double start = clock_seconds();
  g_auto(Job) job = {.c = load_case(v, entry, error), .folder = g_build_filename(v->folder, entry->name, NULL)};
  if (!world_agree(v->world, error)) return false;
  Error fault = {0};
  g_autofree char *checkpoint = g_build_filename(job.folder, CHECKPOINT_FILE, NULL);
  if (!v->options->force &&
      world_any(v->world, world_rank(v->world) == 0 && g_file_test(checkpoint, G_FILE_TEST_EXISTS)))
    return error_set(error, STATUS_BAD_INPUT, "%s is in the way; add --force, or choose another --output", checkpoint);
  if (!folder_prepare_file(v->world, job.folder, "reference.csv", v->options->force, error)) return false;
  const RunOptions options = {job.folder, v->options->force, .progress = progress_report, .context = &v->progress};
  job.simulation = simulation_create(job.c, v->world, hardware, options, &fault);
  if (job.simulation && simulation_run(job.simulation, &fault) && job.simulation->ending == END_STOPPED)
    return error_set(error, STATUS_INVALID, "the validation was stopped in %s, so it proves nothing; run it again",
                     entry->name);
  const bool is_refused = job.simulation && fault.status == STATUS_BAD_INPUT && !job.simulation->folder.is_prepared;
  if (is_refused || fault.status == STATUS_RESOURCES)
    return error_set(error, fault.status, "%s: %s", entry->name, fault.message);
  return !world_any(v->world,
                    world_rank(v->world) == 0 && !judge(v, entry, job.simulation, &fault, clock_seconds() - start));
}

static void run_list(Validation *v, const Node *list, Hardware hardware, Error *error) {
  const double start = clock_seconds();
  char **names = v->options->words + 1;
  g_autoptr(GString) failed = g_string_new("");
  bool skipped = false;
  if (v->prints)
    printf("%s, %d rank%s: %s\n\n%-17s %-30s %11s %11s %10s %9s\n", hardware.backend->name, world_size(v->world),
           world_size(v->world) > 1 ? "s" : "", hardware.choice, "case", "check", "measured", "reference", "error",
           "tolerance");
  for (guint i = 0; i < node_length(list) && error_ok(error); i++) {
    const Node *entry = node_child(list, i);
    const bool wanted = *names ? g_strv_contains((const char *const *)names, entry->name)
                               : v->options->full || !node_given(entry, "full");
    if (!wanted) continue;
    if (node_given(entry, "model") && !model_exists(node_text(entry, "model"))) {
      if (v->prints) printf("%-17s skipped: this build has no %s model\n", entry->name, node_text(entry, "model"));
      skipped = true;
      continue;
    }
    if (!run_entry(v, entry, hardware, error))
      g_string_append_printf(failed, "%s%s", failed->len ? ", " : "", entry->name);
  }
  g_autofree char *path = g_build_filename(v->folder, "validation.json", NULL);
  if (!error_ok(error) || world_rank(v->world) > 0 ||
      !file_save_json(path,
                      json_pack("{ss ss si ss sO}", "version", WHORL_VERSION, "backend", hardware.backend->name,
                                "ranks", world_size(v->world), "device", hardware.name, "cases", v->cases),
                      error))
    return;
  if (failed->len)
    error_set(error, STATUS_INVALID, "validation failed: %s; %s has their runs", failed->str, v->folder);
  else if (v->prints)
    printf("\n%s, in %s. %s has the figures and their sources.\n", skipped ? "No case that ran failed" : "All passed",
           duration_text(clock_seconds() - start).text, path);
}

bool command_validate(const Options *options, const World *world, Error *error) {
  g_autoptr(Node) list = syntax_read_text("validation/list.cfg", embedded_text("validation/list.cfg"), error);
  Validation v = {options, world, options->output ? options->output : "validate.out",
                  progress_create(false, options->max_wall_seconds), world_rank(world) == 0 && !options->quiet};
  Hardware hardware;
  if (!list || !check_names(list, options->words + 1, error) ||
      !hardware_choose(&hardware, world, options->backend, false, error) ||
      !folder_prepare_file(world, v.folder, "validation.json", options->force, error))
    return false;
  v.cases = json_object();
  run_list(&v, list, hardware, error);
  json_decref(v.cases);
  return error_ok(error);
}
