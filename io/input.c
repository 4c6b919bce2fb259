#include "io/input.h"

#include <errno.h>
#include <zlib.h>

GString *input_read(const char *path, size_t most_bytes, Error *error) {
  gzFile file = gzopen(path, "rbe");
  g_autoptr(GString) contents = g_string_new("");
  char buffer[1 << 16];
  while (file && contents->len <= most_bytes) {
    const int bytes = gzread(file, buffer, sizeof buffer);
    if (bytes <= 0) break;
    g_string_append_len(contents, buffer, bytes);
  }
  const int reason = errno;
  int status = Z_ERRNO;
  if (file) {
    gzerror(file, &status);
    gzclose(file);
  }
  if (status == Z_ERRNO)
    error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s; check its path, which counts from the case file", path,
              g_strerror(reason));
  else if (status != Z_OK)
    error_set(error, STATUS_BAD_INPUT, "%s is gzipped, and damaged or cut short; copy it again", path);
  else if (g_str_has_prefix(contents->str, "version https://git-lfs"))
    error_set(error, STATUS_BAD_INPUT, "%s is a Git LFS pointer; run `git lfs pull`", path);
  else
    return g_steal_pointer(&contents);
  return NULL;
}

bool input_to_text(GString *contents) {
  if (g_str_has_prefix(contents->str, "\xff\xfe") || g_str_has_prefix(contents->str, "\xfe\xff")) {
    gsize bytes;
    g_autofree char *text = g_convert(contents->str, (gssize)contents->len, "UTF-8", "UTF-16", NULL, &bytes, NULL);
    if (!text) return false;
    g_string_append_len(g_string_truncate(contents, 0), text, (gssize)bytes);
  }
  if (g_str_has_prefix(contents->str, "\xef\xbb\xbf")) g_string_erase(contents, 0, 3);
  return strlen(contents->str) == contents->len;
}
