#include "case/paths.h"

#include <glib.h>
#include <stdbool.h>

static char *beside(const char *case_file, const char *name) {
  g_autofree char *folder = g_path_get_dirname(case_file);
  return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

/* A backslash parts folders. That of parts\rim.stl has been read as an escape, which is undone here. */
static char *with_slashes(const char *name) {
  static const char escapes[] = "\n\r\t\f", letters[] = "nrtf";
  GString *path = g_string_new("");
  for (; *name; name++) {
    const char *escape = strchr(escapes, *name);
    if (escape)
      g_string_append_printf(path, "/%c", letters[escape - escapes]);
    else if (g_ascii_iscntrl(*name))
      g_string_append_printf(path, "/x%02x", *name);
    else
      g_string_append_c(path, *name == '\\' ? '/' : *name);
  }
  return g_string_free(path, false);
}

char *path_from_case(const char *case_file, const char *name) {
  g_autofree char *as_given = beside(case_file, name), *respelt = with_slashes(name);
  if (g_file_test(as_given, G_FILE_TEST_EXISTS)) return g_steal_pointer(&as_given);
  return beside(case_file, respelt);
}
