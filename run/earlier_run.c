#include "run/earlier_run.h"

#include "base/lines.h"
#include "case/read.h"
#include "case/syntax.h"

static char *path_of(const EarlierRun *run, const char *name) {
  return g_build_filename(run->manifest.folder, name, NULL);
}

/* Returns the case only if Whorl saved it. Such a file has no comments, and printing its tree gives the same text. */
static Node *read_saved_case(const char *path) {
  g_autofree char *text = NULL;
  g_autoptr(Node) root = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? syntax_read_file(path, &(Error){0}) : NULL;
  if (!root || !node_find(root, "numerics.stencil") || !g_file_get_contents(path, &text, NULL, NULL)) return NULL;
  g_autofree char *printed = node_print(root);
  return g_str_equal(printed, text) ? g_steal_pointer(&root) : NULL;
}

static json_t *read_summary(const char *path) {
  json_t *summary = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? json_load_file(path, 0, NULL) : NULL;
  if (json_object_get(summary, "case_hash") && json_object_get(summary, "version")) return summary;
  json_decref(summary);
  return NULL;
}

bool earlier_run_resembles(const EarlierRun *run, const char *name) {
  static const char *const beginnings[][2] = {
      {"^checkpoint(\\.previous)?\\.whorl$", "WHORLCKP"},
      {"^history\\.csv$", "time,step,"},
      {"^phases\\.csv$", "phase,rows,"},
      {"^timings\\.csv$", "step,"},
      {"^timeline\\.json$", "{\n  \"traceEvents\""},
      {"^validation\\.json$", "{\n  \"version\""},
      {"^report\\.html$", "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport"},
      {"^(final|geometry|\\S+_\\d{6})\\.png$", "\x89PNG"},
      {"^(final|geometry|divergence|\\S+_\\d{6})\\.vtk$", "# vtk DataFile Version 3.0\nWhorl, "},
      {"^\\S+\\.vtk\\.series$", "{\n  \"file-series-version\""},
      {"^\\S+\\.csv$", "time,x,y,"},
      {"^\\S+\\.csv$", "time,volume,x,y,z,"},
      {"^reference\\.csv$", ""},
      {"^\\S+\\.(whorl|vtk)\\.partial$", ""}};
  g_autofree char *path = path_of(run, name);
  if (g_str_equal(name, "summary.json")) return run->summary;
  if (g_str_equal(name, "case.cfg")) {
    g_autoptr(Node) saved = read_saved_case(path);
    return saved;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(beginnings); i++)
    if (g_regex_match_simple(beginnings[i][0], name, G_REGEX_RAW, 0) && file_begins_with(path, beginnings[i][1]))
      return true;
  return false;
}

/* A checkpoint is recognised by its contents, since it is renamed and may have been copied from elsewhere. */
bool earlier_run_wrote(const EarlierRun *run, const char *name) {
  return run->is_unlisted || g_str_has_suffix(name, ".whorl") ? earlier_run_resembles(run, name)
                                                              : manifest_matches(&run->manifest, name);
}

const char *earlier_run_status(const EarlierRun *run) {
  const char *status = json_string_value(json_object_get(run->summary, "status"));
  return status ? status : "";
}

/* A study that was killed has only the folders of its runs. */
static bool is_result(const EarlierRun *run, const char *name) {
  g_autofree char *inner = g_build_filename(run->manifest.folder, name, "history.csv", NULL);
  if (json_object_get(run->mark, "study") && file_begins_with(inner, "time,step,")) return true;
  if (g_str_has_prefix(name, "geometry.") ||
      (g_str_equal(name, "summary.json") && g_str_equal(earlier_run_status(run), "checked")))
    return false;
  return earlier_run_wrote(run, name);
}

bool earlier_run_has_results(const EarlierRun *run) {
  for (guint i = 0; i < run->names->len; i++)
    if (is_result(run, run->names->pdata[i])) return true;
  return false;
}

/* The hash in the summary beside a saved case shows whether the files that it names have been edited since. */
static json_t *saved_settings(const EarlierRun *run, const char *inner) {
  g_autofree char *path = g_build_filename(run->manifest.folder, inner, "case.cfg", NULL),
                  *beside = g_build_filename(run->manifest.folder, inner, "summary.json", NULL);
  g_autoptr(Node) saved = read_saved_case(path);
  json_t *summary = read_summary(beside);
  const char *hash = json_string_value(json_object_get(summary, "case_hash"));
  const bool holds = saved && (!hash || g_ascii_strtoull(hash, NULL, 16) == case_fingerprint(&(Case){.root = saved}));
  json_decref(summary);
  g_autoptr(Case) c = holds ? case_load(path, NULL, &(Error){0}) : NULL;
  json_t *settings = c ? case_settings(c) : NULL;
  settings_mark_default(settings, "^numerics", NULL);
  return settings;
}

/* Works out the mark of a folder that has no manifest. A study's settings come from its first run. */
static json_t *infer_mark(const EarlierRun *run) {
  json_t *settings = NULL;
  if (json_object_get(run->summary, "spacings"))
    return json_pack("{ss so*}", "study", "converge", "settings", saved_settings(run, "grid1"));
  if (!json_object_get(run->summary, "runs")) return json_pack("{so*}", "settings", saved_settings(run, ""));
  for (char axis[] = "x"; *axis <= 'z' && !settings; (*axis)++) settings = saved_settings(run, axis);
  return json_pack("{ss so* ss}", "study", "permeability", "settings", settings, "unknown", "drive|reference|sample");
}

EarlierRun earlier_run_read(const char *folder, bool has_checkpoint) {
  EarlierRun run = {manifest_read(folder), lines_create()};
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) g_ptr_array_add(run.names, g_strdup(name));
  g_autofree char *path = path_of(&run, "summary.json");
  if (!run.manifest.is_there || manifest_matches(&run.manifest, "summary.json")) run.summary = read_summary(path);
  run.is_unlisted = !run.manifest.is_there &&
                    (run.summary || has_checkpoint || earlier_run_resembles(&run, "validation.json") ||
                     (earlier_run_resembles(&run, "history.csv") && earlier_run_resembles(&run, "case.cfg")));
  if (run.manifest.case_line) run.mark = json_loads(run.manifest.case_line, 0, NULL);
  if (run.is_unlisted && !has_checkpoint) run.mark = infer_mark(&run);
  return run;
}

void earlier_run_free(EarlierRun *run) {
  if (!run->names) return;
  manifest_free(&run->manifest);
  g_ptr_array_unref(run->names);
  json_decref(run->summary);
  json_decref(run->mark);
}
