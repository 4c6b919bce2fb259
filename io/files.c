#include "io/files.h"

#include <errno.h>
#include <math.h>

static bool cannot_write(Error *error, const char *path, const char *reason) {
  return error_set(error, STATUS_RESOURCES, "%s: cannot write: %s; make room, or choose another --output", path,
                   reason);
}

bool file_save(const char *path, const void *data, size_t bytes, Error *error) {
  g_autoptr(GError) problem = NULL;
  const GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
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

// NOLINTNEXTLINE(readability-non-const-parameter): they are freed later
Csv csv_create(char *path, char *header) { return (Csv){.path = path, .header = header}; }

static bool csv_open(Csv *csv, Error *error) {
  if (csv->stream) return true;
  csv->stream = fopen(csv->path, "we");
  if (!csv->stream) return cannot_write(error, csv->path, g_strerror(errno));
  fprintf(csv->stream, "%s\n", csv->header);
  return true;
}

void csv_add_row(Csv *csv, const double *values, int count, Error *error) {
  if (!csv_open(csv, error)) return;
  for (int i = 0; i < count; i++) fprintf(csv->stream, "%.15g%c", values[i] + 0.0, i + 1 < count ? ',' : '\n');
}

bool csv_flush(Csv *csv, Error *error) {
  if (!csv_open(csv, error)) return false;
  return (!fflush(csv->stream) && !ferror(csv->stream)) || cannot_write(error, csv->path, g_strerror(errno));
}

void csv_free(Csv *csv) {
  if (csv->stream) fclose(csv->stream);
  g_free(csv->path);
  g_free(csv->header);
  *csv = (Csv){0};
}
