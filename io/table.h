/* Reads a table of numbers as spreadsheets and people save it. */
#pragma once
#include <glib.h>

#include "base/error.h"

typedef struct {
  GStrv names; /* of the columns, in lower case; NULL without a header */
  int header_line;
  guint columns;
  GArray *numbers;   /* double, row by row */
  GArray *lines;     /* int: of each row, in the file */
  GStrv headings;    /* the names as the file spells them */
  GPtrArray *titles; /* every line above the rows */
} Table;

/* Fields are parted by commas, semicolons, tabs or spaces. Numbers may have decimal commas; between commas, in quotes.
 * Titles above the header, empty rows and # comments are passed over. The message has the file and the line. Free the
 * table either way. */
bool table_read(Table *table, const char *path, guint most_rows, Error *error);
void table_free(Table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_free)

static inline double table_at(const Table *table, guint row, guint column) {
  return g_array_index(table->numbers, double, (size_t)row * table->columns + column);
}
