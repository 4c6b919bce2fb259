#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/manifest.h"

enum { MOST_PENDING_BYTES = 1 << 16 };

static bool cannot_write(Error *error, const char *path, const char *reason) {
  return error_set(error, STATUS_RESOURCES, "%s: cannot write: %s; make room, or choose another --output", path,
                   reason);
}

bool file_save(const char *path, const void *data, size_t bytes, Error *error) {
  g_autoptr(GError) problem = NULL;
  const GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
  manifest_add_bytes(path, data, bytes);
  return g_file_set_contents_full(path, data, (gssize)bytes, flags, 0666, &problem) ||
         cannot_write(error, path, problem->message);
}

bool file_save_json(const char *path, json_t *value, Error *error) {
  g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  g_autofree char *line = g_strconcat(text, "\n", NULL);
  json_decref(value);
  return file_save(path, line, strlen(line), error);
}

json_t *json_number_or_null(double value) { return isfinite(value) ? json_real(value) : json_null(); }

Csv csv_create(char *path, char *header) { return (Csv){path, header, -1, 0, g_string_new("")}; }

bool csv_resume_before(Csv *csv, double limit) {
  FILE *file = fopen(csv->path, "re");
  char *line = NULL;
  size_t room = 0;
  bool same = true;
  while (file && same) {
    const ssize_t length = getline(&line, &room, file);
    if (length <= 0 || line[length - 1] != '\n') break;
    if (!csv->bytes)
      same = g_str_equal(g_strchomp(g_str_has_prefix(line, "\xef\xbb\xbf") ? line + 3 : line), csv->header);
    if (csv->bytes && g_ascii_strtod(line, NULL) >= limit) break;
    csv->bytes += length;
  }
  free(line);
  if (file) fclose(file);
  return same;
}

static bool csv_open(Csv *csv) {
  if (csv->descriptor >= 0) return true;
  manifest_add_growing(csv->path, csv->bytes ? "" : csv->header);
  csv->descriptor = open(csv->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (csv->descriptor < 0) return false;
  if (!csv->bytes) g_string_prepend(g_string_prepend_c(csv->pending, '\n'), csv->header);
  return ftruncate(csv->descriptor, csv->bytes) == 0;
}

void csv_add_row(Csv *csv, const double *values, int count, Error *error) {
  for (int i = 0; i < count; i++) {
    char number[32];
    if (!isnan(values[i]))
      g_string_append(csv->pending, g_ascii_formatd(number, sizeof number, "%.15g", values[i] + 0.0));
    g_string_append_c(csv->pending, i + 1 < count ? ',' : '\n');
  }
  if (csv->pending->len > MOST_PENDING_BYTES) csv_flush(csv, error);
}

bool csv_flush(Csv *csv, Error *error) {
  bool good = csv_open(csv);
  for (size_t done = 0; good && done < csv->pending->len;) {
    const ssize_t written = write(csv->descriptor, csv->pending->str + done, csv->pending->len - done);
    good = written >= 0;
    done += (size_t)written;
  }
  if (!good) {
    cannot_write(error, csv->path, g_strerror(errno));
    if (ftruncate(csv->descriptor, csv->bytes)) g_debug("%s may end in half a row", csv->path);
    return false;
  }
  csv->bytes += (int64_t)csv->pending->len;
  g_string_truncate(csv->pending, 0);
  return true;
}

bool csv_sync(Csv *csv, Error *error) {
  return csv_flush(csv, error) && (!fsync(csv->descriptor) || cannot_write(error, csv->path, g_strerror(errno)));
}

void csv_free(Csv *csv) {
  if (!csv->pending) return;
  if (csv->descriptor >= 0 && !close(csv->descriptor)) manifest_add_file(csv->path, csv->path);
  g_string_free(csv->pending, true);
  g_free(csv->path);
  g_free(csv->header);
  *csv = (Csv){0};
}
