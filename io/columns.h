/* What the headings of a user's table say: which columns only number the rows, and the units of the others. */
#pragma once
#include "io/table.h"

typedef enum {
  DIMENSION_NONE,
  DIMENSION_TIME,
  DIMENSION_LENGTH,
  DIMENSION_SPEED,
  DIMENSION_DENSITY,
} Dimension;

/* Takes out the columns that number the rows, as long as two others are left. */
void columns_drop_index(Table *table);

/* Whether a heading is a name that matches the pattern, alone or with a unit of that dimension. */
bool column_is_named(const char *heading, const char *pattern, Dimension dimension);

/* Converts each column from the unit in its heading. Refuses a table that names a unit for no column in particular. */
bool columns_to_si(Table *table, const Dimension *dimensions, const char *path, Error *error);
