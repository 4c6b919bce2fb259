#include "run/output_folder.h"

#include "run/phases.h"
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "comm/shared_file.h"
#include "io/files.h"

/* What is to be done in the folder. */
typedef struct {
  const Case *c;            /* or NULL */
  const char *const *names; /* the files to be written, besides those of the outputs */
  const Outputs *outputs;   /* NULL unless it is a run */
  bool resumes, only_checks;
} Use;

Folder folder_of(const World *world, const char *path, bool force, bool resume) {
  return (Folder){world, path, force, resume, .lock = -1};
}

void folder_close(Folder *f) {
  if (f->lock >= 0) close(f->lock);
  f->lock = -1;
  json_decref(g_steal_pointer(&f->settings));
}

static bool is_first_rank(const Folder *f) { return world_rank(f->world) == 0; }

/* The lock is fcntl's, on a plain file, since no other kind reaches the other nodes on NFS and GPFS. Its byte lies past
 * the manifest's end, because SMB refuses writes to locked bytes. The ranks of a run that was killed may take a moment
 * to end. A file system without locks gives no protection. */
static bool lock(Folder *f, Error *error) {
  enum { TRIES = 100, PAUSE_MICROSECONDS = 50000 };
  if (f->lock >= 0) return true;
  g_autofree char *path = g_build_filename(f->path, MANIFEST_FILE, NULL);
  const struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INT32_MAX - 1, .l_len = 1};
  f->lock = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
  for (int tries = 0; tries < TRIES; tries++) {
    if (f->lock < 0 || !fcntl(f->lock, F_OFD_SETLK, &byte) || (errno != EAGAIN && errno != EACCES)) return true;
    g_usleep(PAUSE_MICROSECONDS);
  }
  return error_set(
      error, STATUS_BAD_INPUT,
      "%s is in use by another run; wait for it, stop it with a file named STOP there, or choose another --output",
      f->path);
}

bool folder_lock(Folder *f, Error *error) {
  if (is_first_rank(f)) lock(f, error);
  return world_agree(f->world, error) &&
         (!world_any(f->world, f->lock >= 0) || folder_is_shared(f->world, f->path, error));
}

static bool holds(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool has_no_checkpoint(const char *path, Error *error) {
  return (!holds(path, CHECKPOINT_FILE) && !holds(path, PREVIOUS_CHECKPOINT_FILE)) ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s holds a checkpoint; add --resume to go on from it, or --force to start afresh, or choose "
                   "another --output",
                   path);
}

bool folder_has_no_checkpoint(const World *world, const char *path, Error *error) {
  if (world_rank(world) == 0) has_no_checkpoint(path, error);
  return world_agree(world, error);
}

/* Returns a pattern of the settings that may differ from the earlier run's. After a divergence it includes those that
 * could cure it. */
static char *free_settings(const Folder *f, const EarlierRun *earlier, const Use *use) {
  GString *pattern = g_string_new("^(numerics\\.(storage|buffers)");
  const char *unknown = json_string_value(json_object_get(earlier->mark, "unknown"));
  if (unknown) g_string_append_printf(pattern, "|%s", unknown);
  g_autofree char *on_resuming = settings_free_on_resuming(use->c);
  if (f->resume) g_string_append_printf(pattern, "|probes|sections|%s", on_resuming);
  if (use->resumes) g_string_append(pattern, "|numerics|tracers\\.[^.]+\\.start");
  if (g_str_equal(earlier_run_status(earlier), "diverged"))
    g_string_append(pattern, "|numerics|time|domain\\.spacing|reference\\.velocity|boundaries\\.[^.]+\\.sponge");
  return g_string_free(g_string_append_c(pattern, ')'), false);
}

static bool is_same_case(Folder *f, const EarlierRun *earlier, const Use *use, Error *error) {
  if (!use->c || f->is_prepared) return true;
  if (!f->settings) f->settings = case_settings(use->c);
  if (f->force) return true;
  if (!f->resume && !use->only_checks && !has_no_checkpoint(f->path, error)) return false;
  if (!earlier->mark || !earlier_run_has_results(earlier)) return true;
  const char *study = json_string_value(json_object_get(earlier->mark, "study")),
             *cure = "add --force to write over them, or choose another --output";
  if (study && !use->only_checks && g_strcmp0(study, f->study))
    return error_set(error, STATUS_BAD_INPUT, "%s holds the results of `whorl %s`; %s", f->path, study, cure);
  const json_t *then = json_object_get(earlier->mark, "settings");
  if (!then) return error_set(error, STATUS_BAD_INPUT, "%s holds the results of a different case; %s", f->path, cure);
  g_autofree char *pattern = free_settings(f, earlier, use), *key = settings_difference(then, f->settings, pattern);
  return !key || error_set(error, STATUS_BAD_INPUT, "%s holds the results of a different case (%s differs); %s",
                           f->path, key, cure);
}

static bool is_checkpoint(const char *name) {
  return g_str_equal(name, CHECKPOINT_FILE) || g_str_equal(name, PREVIOUS_CHECKPOINT_FILE);
}

static const Output *output_of_table(const Use *use, const char *name) {
  g_autofree char *stem = g_str_has_suffix(name, ".csv") ? g_strndup(name, strlen(name) - strlen(".csv")) : NULL;
  const Output *output = stem && use->outputs ? outputs_find(use->outputs, stem) : NULL;
  return output && output->table ? output : NULL;
}

/* Returns whether a file is an output's series or animation, or a frame after the checkpoint. Such frames are removed,
 * since those of a longer run would seem to belong to this one. */
static bool is_later_frame(const Use *use, const char *name) {
  g_auto(GStrv) parts =
      g_regex_split_simple("(?|_(\\d{6})\\.(vtk|png)|()\\.(vtk\\.series|webp))$", name, G_REGEX_RAW, 0);
  const Output *output = use->outputs && *parts && parts[1] ? outputs_find(use->outputs, parts[0]) : NULL;
  if (!output || output->table || output->is_final || output->spec->picture) return false;
  if (g_str_has_prefix(parts[2], "vtk") ? output->spec->type == OUTPUT_PICTURE : !output->spec->png) return false;
  return !*parts[1] || g_ascii_strtoull(parts[1], NULL, 10) > output->times->len;
}

static bool will_write(const Use *use, const char *name) {
  const bool is_partial =
      g_str_has_suffix(name, ".vtk" PARTIAL_SUFFIX) || g_str_has_suffix(name, ".whorl" PARTIAL_SUFFIX);
  g_autofree char *whole = g_strndup(name, strlen(name) - is_partial * strlen(PARTIAL_SUFFIX));
  return g_strv_contains(use->names, whole) || output_of_table(use, whole) || is_later_frame(use, whole);
}

static bool is_same_file(const char *a, const char *b) {
  GStatBuf first, second;
  return !g_stat(a, &first) && !g_stat(b, &second) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static const Node *find_input(const Node *node, const char *path) {
  const Node *found = node_names_file(node) && is_same_file(node->text, path) ? node : NULL;
  for (guint i = 0; i < node_length(node) && !found; i++) found = find_input(node_child(node, i), path);
  return found;
}

static bool is_edited_case_file(const EarlierRun *earlier, const Use *use, const char *name) {
  g_autofree char *path = g_build_filename(earlier->manifest.folder, name, NULL);
  return use->c && is_same_file(path, use->c->root->file) && !earlier_run_wrote(earlier, name) &&
         !earlier_run_resembles(earlier, name);
}

/* Returns whether a resumed run continues this file. It appends to its CSV files even if a spreadsheet has saved them
 * since, because their columns are checked. */
static bool is_continued(const EarlierRun *earlier, const Use *use, const char *name) {
  if (!use->resumes) return false;
  if (g_str_equal(name, "case.cfg")) return is_edited_case_file(earlier, use, name);
  return g_str_equal(name, CHECKPOINT_FILE) ||
         (output_of_table(use, name) && (earlier->is_unlisted || manifest_lists(&earlier->manifest, name)));
}

static bool refuse_file(const Folder *f, const char *name, const char *what, Error *error) {
  return error_set(error, STATUS_BAD_INPUT,
                   "%s/%s %s, and would be replaced; move it away, choose another --output, or add --force", f->path,
                   name, what);
}

static bool may_replace(const Folder *f, const EarlierRun *earlier, const Use *use, const char *name, Error *error) {
  if (!will_write(use, name) || is_continued(earlier, use, name)) return true;
  g_autofree char *path = g_build_filename(f->path, name, NULL);
  const Node *input = use->c ? find_input(use->c->root, path) : NULL;
  if (input)
    return node_fail(input, NULL, error,
                     "Whorl's own %s would take this file's place; rename the file, or choose another --output", name);
  if (is_edited_case_file(earlier, use, name))
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is the case file itself, and the run would write over it; choose another --output", path);
  if (f->force || earlier_run_wrote(earlier, name)) return true;
  const bool is_listed = manifest_lists(&earlier->manifest, name);
  /* The checkpoint has the history's rows. */
  if (use->resumes && is_listed && g_str_equal(name, "history.csv") && earlier_run_resembles(earlier, name))
    return true;
  return refuse_file(f, name, is_listed ? "has changed since Whorl wrote it" : "is not known to be Whorl's", error);
}

static bool admits(Folder *f, const EarlierRun *earlier, const Use *use, Error *error) {
  if (earlier->manifest.is_foreign && !f->force)
    return refuse_file(f, MANIFEST_FILE, "is not known to be Whorl's", error);
  if (!is_same_case(f, earlier, use, error)) return false;
  for (guint i = 0; use->names && i < earlier->names->len; i++)
    if (!may_replace(f, earlier, use, earlier->names->pdata[i], error)) return false;
  return true;
}

bool folder_admits_run(Folder *f, const Case *c, bool resumes, Error *error) {
  if (is_first_rank(f)) {
    g_auto(EarlierRun) earlier = earlier_run_read(f->path, resumes);
    admits(f, &earlier, &(Use){c, .resumes = resumes}, error);
  }
  return world_agree(f->world, error);
}

static void add_mark(const Folder *f, const json_t *mark) {
  g_autofree char *line = json_dumps(mark, JSON_COMPACT);
  if (line) manifest_add_case(f->path, line);
}

static bool create_manifest(const Folder *f, const EarlierRun *earlier, Error *error) {
  if (g_mkdir_with_parents(f->path, 0777))
    return error_set(error, STATUS_RESOURCES, "%s: cannot make this folder: %s; choose another --output", f->path,
                     g_strerror(errno));
  if (!manifest_create(f->path, !earlier->manifest.is_foreign))
    return error_set(error, STATUS_RESOURCES, "%s: cannot write: %s; make room, or choose another --output", f->path,
                     g_strerror(errno));
  if (!earlier->is_unlisted) return true;
  for (guint i = 0; i < earlier->names->len; i++) {
    const char *name = earlier->names->pdata[i];
    g_autofree char *path = g_build_filename(f->path, name, NULL);
    if (g_str_has_suffix(name, PARTIAL_SUFFIX) && earlier_run_wrote(earlier, name))
      manifest_add_growing(path, "");
    else if (earlier_run_wrote(earlier, name))
      manifest_add_file(path, path);
  }
  add_mark(f, earlier->mark);
  return true;
}

/* A folder that is refused is left as it was. */
static bool enter(Folder *f, const Use *use, Error *error) {
  if (is_first_rank(f) && (use->only_checks || lock(f, error))) {
    g_auto(EarlierRun) earlier = earlier_run_read(f->path, use->resumes);
    if (admits(f, &earlier, use, error)) create_manifest(f, &earlier, error);
  }
  return world_agree(f->world, error) && folder_is_shared(f->world, f->path, error);
}

/* Records the case's settings in the manifest. Numerics that Whorl chose still count as its choice after a checkpoint
 * or a new start has fixed them. */
static void mark(const Folder *f, const EarlierRun *earlier, const Use *use) {
  json_t *settings = f->is_prepared ? case_settings(use->c) : json_deep_copy(f->settings);
  const json_t *then = json_object_get(earlier->mark, "settings");
  if (f->is_prepared || (use->resumes && then)) settings_mark_default(settings, "^numerics", then);
  json_t *now = json_pack("{ss* so}", "study", f->study, "settings", settings);
  if (!json_equal(now, earlier->mark)) add_mark(f, now);
  json_decref(now);
}

/* Removes the files that this run will replace, before it begins. Otherwise an old summary would outlive a run that is
 * killed. */
static void remove_outdated(const Folder *f, const EarlierRun *earlier, const Use *use, GPtrArray *warnings) {
  static const char *const optional[] = {"timings.csv", "timeline.json", "final.vtk", "final.png", NULL};
  for (guint i = 0; i < earlier->names->len; i++) {
    const char *name = earlier->names->pdata[i];
    g_autofree char *path = g_build_filename(f->path, name, NULL);
    if (use->resumes && (is_checkpoint(name) || is_continued(earlier, use, name))) continue;
    if (g_str_equal(name, "case.cfg")) continue; /* replaced atomically, as it may be the case file */
    const bool is_stale = g_strv_contains(optional, name) || g_str_has_suffix(name, PARTIAL_SUFFIX);
    if (will_write(use, name) || (is_stale && earlier_run_wrote(earlier, name) && !find_input(use->c->root, path)))
      g_unlink(path);
    else if (!use->resumes && g_str_has_suffix(name, ".vtk.series") && earlier_run_wrote(earlier, name))
      add_line(warnings, "%s and its frames are of an earlier run; remove them if you do not need them", path);
  }
}

/* Checks the folder again, since another run may have come and gone between the first check and the lock. */
static bool begin_run(Folder *f, const Use *use, GPtrArray *warnings, Error *error) {
  if (!lock(f, error)) return false;
  g_auto(EarlierRun) earlier = earlier_run_read(f->path, use->resumes);
  if (!admits(f, &earlier, use, error)) return false;
  remove_outdated(f, &earlier, use, warnings);
  mark(f, &earlier, use);
  g_autofree char *path = g_build_filename(f->path, "case.cfg", NULL), *text = node_print(use->c->root);
  return is_continued(&earlier, use, "case.cfg") || file_save(path, text, strlen(text), error);
}

bool folder_prepare(Folder *f, const Setup *setup, Outputs *outputs, bool timings, bool resumes, Error *error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "case.cfg", "history.csv", "summary.json", "report.html", "divergence.vtk",
                          CHECKPOINT_FILE, PREVIOUS_CHECKPOINT_FILE, NULL);
  if (setup->c->moving_bodies->len) g_strv_builder_add(builder, PHASES_FILE);
  FOR_EACH_USED_MODEL(row, setup->grids)
    if (models[row]->table_name && models[row]->table_name(setup->c))
      g_strv_builder_add(builder, models[row]->table_name(setup->c));
  if (timings) g_strv_builder_add_many(builder, "timings.csv", "timeline.json", NULL);
  if (setup->c->final) g_strv_builder_add_many(builder, "final.vtk", "final.png", NULL);
  g_auto(GStrv) names = g_strv_builder_end(builder);
  const Use use = {setup->c, (const char *const *)names, outputs, resumes};
  if (!enter(f, &use, error)) return false;
  if (is_first_rank(f) && begin_run(f, &use, setup->warnings, error)) outputs_begin_files(outputs, error);
  f->is_prepared = true;
  return world_agree(f->world, error);
}

bool folder_prepare_check(Folder *f, const Case *c, bool resumes, bool *keeps_summary, Error *error) {
  const char *const names[] = {"summary.json", "geometry.vtk", "geometry.png", c->passage ? "passage.png" : NULL, NULL};
  if (!enter(f, &(Use){c, names, .resumes = resumes, .only_checks = true}, error)) return false;
  if (!is_first_rank(f)) return true;
  g_auto(EarlierRun) earlier = earlier_run_read(f->path, resumes);
  *keeps_summary = !f->force && earlier.summary && !g_str_equal(earlier_run_status(&earlier), "checked");
  return true;
}

bool folder_prepare_study(const World *world, const char *path, const char *study, const Case *c, bool force,
                          bool resume, Error *error) {
  g_auto(Folder) f = folder_of(world, path, force, resume);
  f.study = study;
  const Use use = {c, (const char *const[]){"summary.json", NULL}};
  if (!enter(&f, &use, error)) return false;
  if (!is_first_rank(&f)) return true;
  g_auto(EarlierRun) earlier = earlier_run_read(path, false);
  mark(&f, &earlier, &use);
  return true;
}

static bool is_free_for_series(const Folder *f, const char *command, Error *error) {
  g_auto(EarlierRun) earlier = earlier_run_read(f->path, false);
  return f->force || !earlier_run_has_results(&earlier) ||
         !g_strcmp0(json_string_value(json_object_get(earlier.mark, "study")), command) ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s holds results that are not those of `whorl %s`; add --force to write over them, or choose "
                   "another --output",
                   f->path, command);
}

bool folder_prepare_series(Folder *f, const char *command, const char *const *names, Error *error) {
  if (is_first_rank(f)) is_free_for_series(f, command, error);
  if (!world_agree(f->world, error) || !enter(f, &(Use){.names = names}, error)) return false;
  if (is_first_rank(f) && lock(f, error)) {
    json_t *study = json_pack("{ss}", "study", command);
    add_mark(f, study);
    json_decref(study);
  }
  return world_agree(f->world, error);
}

bool folder_prepare_file(const World *world, const char *path, const char *name, bool force, Error *error) {
  g_auto(Folder) f = folder_of(world, path, force, false);
  return enter(&f, &(Use){.names = (const char *const[]){name, NULL}}, error);
}

void folder_forget_summary(const World *world, const char *path) {
  g_autofree char *summary = g_build_filename(path, "summary.json", NULL);
  if (world_rank(world) == 0) g_unlink(summary);
}
