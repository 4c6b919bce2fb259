/* The files of templates/, validation/ and the cases and Ahmed bodies of configs/, which cmake/Embed.cmake compiles in.
 */
#pragma once
#include <glib.h>

typedef struct {
  const char *path, *text;
} Embedded;

extern const Embedded embedded_files[]; /* ends with one that has no path */

/* Returns the text of the file with this path, or NULL if there is none. */
static inline const char *embedded_text(const char *path) {
  const Embedded *file = embedded_files;
  while (file->path && !g_str_equal(file->path, path)) file++;
  return file->text;
}
