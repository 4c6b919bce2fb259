/* Reads a table of numbers as spreadsheets and people save it. */
#pragma once
#include <glib.h>

#include "base/error.h"

typedef struct {
  GStrv names;     /* the columns' names in lower case; NULL without a header */
  int header_line; /* the header's line number, from 1 */
  guint columns;
  GArray *numbers;   /* double, row by row */
  GArray *lines;     /* int: each row's line number in the file */
  GStrv headings;    /* the names as the file spells them */
  GPtrArray *titles; /* every line above the rows */
} Table;

/* Reads a table whose fields are separated by commas, semicolons, tabs or spaces. Numbers may have decimal commas, and
 * must then be quoted if commas also separate the fields. Titles above the header, empty rows and # comments are
 * skipped. An error names the file and the line. Call table_free even after an error. */
bool table_read(Table *table, const char *path, guint most_rows, Error *error);
/* Returns a new line to read in place of one in the file. */
typedef char *LineEditor(const char *line, void *context);
/* The same for a table with words among its numbers, which `edit` turns into numbers or takes out. */
bool table_read_edited(Table *table, const char *path, guint most_rows, LineEditor *edit, void *context, Error *error);
void table_free(Table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_free)

static inline double table_at(const Table *table, guint row, guint column) {
  return g_array_index(table->numbers, double, (size_t)row * table->columns + column);
}
