#include "analysis/folder.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "io/files.h"

/* The fingerprint of the case whose results are there, or NULL. */
static char *results_case(const char *folder) {
  g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
  json_t *summary = json_load_file(path, 0, NULL);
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

bool folder_is_free(const Setup *setup, const char *folder, bool force, Error *error) {
  g_autofree char *found = world_rank(setup->world) == 0 && !force ? results_case(folder) : NULL;
  if (found && g_ascii_strtoull(found, NULL, 16) != case_fingerprint(setup->c))
    error_set(error, STATUS_BAD_INPUT,
              "%s holds the results of a different case; add --force to write over them, or choose another --output",
              folder);
  return world_agree(setup->world, error);
}

bool folder_create(const World *world, const char *folder, Error *error) {
  if (world_rank(world) == 0 && g_mkdir_with_parents(folder, 0777))
    error_set(error, errno == ENOSPC || errno == EDQUOT ? STATUS_RESOURCES : STATUS_BAD_INPUT,
              "%s: cannot make this folder: %s; choose another --output", folder, g_strerror(errno));
  return world_agree(world, error);
}

/* Frames of a longer run would otherwise seem to belong to this one, and a summary would outlive a killed run. */
static void remove_earlier_files(const Case *c, const char *folder) {
  g_autoptr(GString) pattern = g_string_new("^(summary\\.json|report\\.html|(history|timings)\\.csv|final\\.(vtk|png)");
  for (guint i = 0; i < c->outputs->len; i++)
    g_string_append_printf(pattern, "|%s(_\\d{6}\\.(vtk|png)|\\.vtk\\.series|\\.csv)",
                           ((const Named *)c->outputs->pdata[i])->name);
  g_autoptr(GRegex) ours = g_regex_new(g_string_append(pattern, ")$")->str, G_REGEX_RAW, 0, NULL);
  g_autoptr(GDir) listing = ours ? g_dir_open(folder, 0, NULL) : NULL;
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_regex_match(ours, name, 0, NULL)) g_unlink(path);
  }
}

static bool is_same_file(const char *a, const char *b) {
  GStatBuf first, second;
  return !g_stat(a, &first) && !g_stat(b, &second) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool folder_prepare(const Setup *setup, const char *folder, Error *error) {
  if (!folder_create(setup->world, folder, error)) return false;
  g_autofree char *path = g_build_filename(folder, "case.cfg", NULL), *text = node_print(setup->c->root), *there = NULL;
  if (world_rank(setup->world) == 0) {
    /* The user's own file, with its comments, may be called case.cfg too. */
    if (is_same_file(path, setup->c->root->file) && g_file_get_contents(path, &there, NULL, NULL) &&
        !g_str_equal(there, text)) {
      error_set(error, STATUS_BAD_INPUT,
                "%s is the case file itself, and the run would write over it; choose another --output", path);
    } else {
      remove_earlier_files(setup->c, folder);
      file_save(path, text, strlen(text), error);
    }
  }
  return world_agree(setup->world, error);
}
