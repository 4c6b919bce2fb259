/* Interprets the headings of a user's table: which columns only number the rows, and which units the others have. */
#pragma once
#include "io/table.h"

typedef enum {
  DIMENSION_NONE,
  DIMENSION_TIME,
  DIMENSION_LENGTH,
  DIMENSION_SPEED,
  DIMENSION_DENSITY,
} Dimension;

/* Removes the columns that only number the rows, as long as two columns remain. */
void columns_drop_index(Table *table);

/* Whether a heading is a name that matches the pattern, alone or with a unit of that dimension. */
bool column_is_named(const char *heading, const char *pattern, Dimension dimension);

/* Returns the size in SI units of the unit that a heading names, or 0 if it names none. */
double column_unit(const char *heading, Dimension dimension);

/* Converts each column to SI from the unit in its heading. `dimensions` has an entry for each column. Fails if no
 * heading has a unit but a title line names one that is not SI. */
bool columns_to_si(Table *table, const Dimension *dimensions, const char *path, Error *error);
