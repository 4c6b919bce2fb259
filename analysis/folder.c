#include "analysis/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/files.h"

static json_t *load_summary(const char *folder) {
  g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
  return json_load_file(path, 0, NULL);
}

/* The fingerprint of the case whose results are there, or NULL. */
static char *results_case(const char *folder) {
  json_t *summary = load_summary(folder);
  const char *status = NULL, *fingerprint = "";
  json_unpack(summary, "{ss s?s}", "status", &status, "case_hash", &fingerprint);
  char *found =
      status && !g_str_equal(status, "checked") && !g_str_equal(status, "diverged") ? g_strdup(fingerprint) : NULL;
  json_decref(summary);
  return found;
}

bool folder_has_results(const char *folder) {
  g_autofree char *found = results_case(folder);
  return found;
}

static bool holds(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool folder_has_no_checkpoint(const World *world, const char *folder, Error *error) {
  if (world_rank(world) == 0 && (holds(folder, CHECKPOINT_FILE) || holds(folder, PREVIOUS_CHECKPOINT_FILE)))
    error_set(
        error, STATUS_BAD_INPUT,
        "%s holds a checkpoint; add --resume to go on from it, or --force to start afresh, or choose another --output",
        folder);
  return world_agree(world, error);
}

bool folder_is_free(uint64_t fingerprint, const World *world, const char *folder, Error *error) {
  if (!folder_has_no_checkpoint(world, folder, error)) return false;
  g_autofree char *found = world_rank(world) == 0 ? results_case(folder) : NULL;
  if (found && g_ascii_strtoull(found, NULL, 16) != fingerprint)
    error_set(error, STATUS_BAD_INPUT,
              "%s holds the results of a different case; add --force to write over them, or choose another --output",
              folder);
  return world_agree(world, error);
}

bool folder_has_no_study(const World *world, const char *folder, Error *error) {
  json_t *summary = world_rank(world) == 0 ? load_summary(folder) : NULL;
  if (json_object_get(summary, "spacings"))
    error_set(error, STATUS_BAD_INPUT,
              "%s holds the results of `whorl converge`; add --force to write over them, or choose another --output",
              folder);
  json_decref(summary);
  return world_agree(world, error);
}

void folder_forget_summary(const World *world, const char *folder) {
  g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
  if (world_rank(world) == 0) g_unlink(path);
}

bool folder_create(const World *world, const char *folder, Error *error) {
  if (world_rank(world) == 0 && g_mkdir_with_parents(folder, 0777))
    error_set(error, STATUS_RESOURCES, "%s: cannot make this folder: %s; choose another --output", folder,
              g_strerror(errno));
  return world_agree(world, error);
}

/* The ranks of a run that was killed may take a moment to end. A file system without locks gives no protection. */
bool folder_lock(const World *world, const char *folder, int *lock, Error *error) {
  enum { TRIES = 100, PAUSE_MICROSECONDS = 50000 };
  if (world_rank(world) > 0 || *lock >= 0) return world_agree(world, error);
  *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  int tries = 0;
  for (; tries < TRIES && flock(*lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; tries++)
    g_usleep(PAUSE_MICROSECONDS);
  if (tries == TRIES)
    error_set(
        error, STATUS_BAD_INPUT,
        "%s is in use by another run; wait for it, stop it with a file named STOP there, or choose another --output",
        folder);
  return world_agree(world, error);
}

void folder_unlock(int *lock) {
  if (*lock >= 0) close(*lock);
  *lock = -1;
}

/* Frames of a longer run would otherwise seem to belong to this one, and a summary would outlive a killed run. */
static bool is_outdated(const char *file, const Outputs *outputs, bool resumes) {
  static const char *const remade[] = {"summary.json", "report.html", "timings.csv",    "timeline.json",
                                       "final.vtk",    "final.png",   "divergence.vtk", NULL};
  if (g_strv_contains(remade, file) || g_str_has_suffix(file, ".whorl.partial") ||
      g_str_has_suffix(file, ".vtk.partial"))
    return true;
  if (g_str_equal(file, CHECKPOINT_FILE) || g_str_equal(file, PREVIOUS_CHECKPOINT_FILE)) return !resumes;
  g_auto(GStrv) parts = g_regex_split_simple("(?:_(\\d{6})\\.(?:vtk|png)|\\.vtk\\.series)$", file, G_REGEX_RAW, 0);
  const int frames = parts[1] ? outputs_frames(outputs, parts[0]) : -1;
  return frames >= 0 && (!*parts[1] || g_ascii_strtoll(parts[1], NULL, 10) > frames);
}

static void remove_outdated(const char *folder, const Outputs *outputs, bool resumes, GPtrArray *warnings) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (is_outdated(name, outputs, resumes))
      g_unlink(path);
    else if (!resumes && g_str_has_suffix(name, ".vtk.series"))
      add_line(warnings, "%s and its frames are of an earlier run; remove them if you do not need them", path);
  }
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

static bool spares_table(const Case *c, const char *folder, const char *name, Error *error) {
  g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, name);
  const Node *input = find_input(c->root, path);
  return !input ||
         node_fail(input, NULL, error,
                   "the run's own table `%s` would take this file's place; rename the file, or choose another --output",
                   name);
}

static bool spares_inputs(const Case *c, const char *folder, Error *error) {
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    const bool has_table = spec->type == OUTPUT_LINE || spec->type == OUTPUT_CLUSTERS ||
                           (spec->type == OUTPUT_SURFACE && c->dimensions == 2);
    if (has_table && !spares_table(c, folder, spec->is.name, error)) return false;
  }
  return spares_table(c, folder, "history", error) && spares_table(c, folder, "timings", error);
}

bool folder_prepare(const Setup *setup, const char *folder, Outputs *outputs, bool resumes, Error *error) {
  g_autofree char *path = g_build_filename(folder, "case.cfg", NULL), *text = node_print(setup->c->root), *there = NULL;
  if (world_rank(setup->world) == 0) {
    /* The user's own file, with its comments, may be called case.cfg too. Beside a checkpoint it is a saved one. */
    if (!resumes && is_same_file(path, setup->c->root->file) && g_file_get_contents(path, &there, NULL, NULL) &&
        !g_str_equal(there, text)) {
      error_set(error, STATUS_BAD_INPUT,
                "%s is the case file itself, and the run would write over it; choose another --output", path);
    } else if (spares_inputs(setup->c, folder, error)) {
      remove_outdated(folder, outputs, resumes, setup->warnings);
      if (file_save(path, text, strlen(text), error)) outputs_begin_files(outputs, error);
    }
  }
  return world_agree(setup->world, error);
}
