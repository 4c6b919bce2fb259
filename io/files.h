/* Writes small files in one piece, and CSV tables that grow row by row. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

/* Replaces a file atomically, so that a reader never sees half of it. */
bool file_save(const char *path, const void *data, size_t bytes, Error *error);
/* Saves a JSON value as file_save does, and releases the value. */
bool file_save_json(const char *path, json_t *value, Error *error);
/* Returns a JSON number, or null for NaN and the infinities, which JSON cannot express. */
json_t *json_number_or_null(double value);

/* A table whose file only ever holds whole rows. */
typedef struct {
  char *path, *header;
  int descriptor;   /* opened by the first flush */
  int64_t bytes;    /* the length of the file so far */
  GString *pending; /* rows that are not yet written */
} Csv;

/* Takes ownership of both strings. The file is not touched until the first flush. */
Csv csv_create(char *path, char *header);
/* Continues an existing file: its complete rows are retained, up to the first whose first value is `limit` or more.
 * Call this before the first flush. Returns false if the file has a different header. */
bool csv_resume_before(Csv *csv, double limit);
/* Appends a row. A NaN is written as an empty field. */
void csv_add_row(Csv *csv, const double *values, int count, Error *error);
/* Writes the pending rows, so that other programs can see them. The header is written even if there are no rows. */
bool csv_flush(Csv *csv, Error *error);
/* Flushes the rows, and waits until they are on the disk. */
bool csv_sync(Csv *csv, Error *error);
void csv_free(Csv *csv);
