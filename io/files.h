/* Whole small files, and tables that grow by rows. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

/* Replaces a file in one move, so that a reader never sees half of it. */
bool file_save(const char *path, const void *data, size_t bytes, Error *error);
/* Takes the value over. */
bool file_save_json(const char *path, json_t *value, Error *error);
/* null for NaN and the infinities, which JSON does not have. */
json_t *json_number_or_null(double value);

/* A table whose file only ever holds whole rows. */
typedef struct {
  char *path, *header;
  int descriptor; /* opened by the first flush */
  int64_t bytes;  /* in the file */
  GString *pending;
} Csv;

/* Takes both strings over. */
Csv csv_create(char *path, char *header);
/* Before the first flush: keeps an earlier file's whole rows, up to the first that begins with `limit` or
 * more. False if that file has another header. */
bool csv_keep_before(Csv *csv, double limit);
/* NaN is left blank. */
void csv_add_row(Csv *csv, const double *values, int count, Error *error);
/* Makes the rows so far visible to other programs, and the header even if there are none. */
bool csv_flush(Csv *csv, Error *error);
/* Also waits until they are safe on the disk. */
bool csv_sync(Csv *csv, Error *error);
void csv_free(Csv *csv);
