#include "io/wind_rose.h"

#include <math.h>

#include "io/columns.h"

enum { DIRECTION, FREQUENCY, SCALE, SHAPE, COLUMNS, MOST_SECTORS = 360 };

#define HEADER "direction,frequency,weibull_scale,weibull_shape"
#define ROUNDING 0.03 /* by which the frequencies may add up to too much */
#define MOST_CALM 0.5

static const char *const names[] = {"direction", "frequency", "weibull_scale", "weibull_shape"};
static const char *const patterns[] = {"^(wind[ _-]?)?(dir(ection)?|bearing|angle)(?![a-z])",
                                       "^(freq(uency)?|f|prob(ability)?|p)(?![a-z])",
                                       "^(weibull[ _-]?)?(scale|a|c)(?![a-z])", "^(weibull[ _-]?)?(shape|k)(?![a-z])"};

static bool find_columns(const Table *table, const char *path, guint columns[COLUMNS], Error *error) {
  if (!table->names)
    return error_set(error, STATUS_BAD_INPUT, "%s:1: the columns have no names; add the line " HEADER, path);
  for (int k = 0; k < COLUMNS; k++) {
    int found = 0;
    for (guint column = 0; column < table->columns; column++)
      if (g_regex_match_simple(patterns[k], table->names[column], G_REGEX_RAW, 0) && !found++) columns[k] = column;
    if (found != 1)
      return error_set(error, STATUS_BAD_INPUT, "%s:%d: %s column stands for `%s`; name them " HEADER, path,
                       table->header_line, found ? "more than one" : "no", names[k]);
  }
  return true;
}

/* Frequencies are shares or per cent, of which calm is the rest, or else counts. */
static bool find_whole(const Table *table, guint column, const char *path, double *whole, Error *error) {
  double sum = 0;
  for (guint row = 0; row < table->lines->len; row++) sum += table_at(table, row, column);
  const double unit = sum > 1 + ROUNDING ? 100 : 1;
  *whole = MAX(sum, unit);
  return sum >= (1 - MOST_CALM) * unit ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s:%d: the frequencies add up to %.4g; make that 1 or 100, less the share of calm, or give hours",
                   path, table->header_line, sum);
}

static const char *fault_of(Sector s, const GArray *before) {
  if (!(s.frequency >= 0)) return "the frequency is negative";
  if (s.frequency > 0 && !(s.scale > 0 && s.scale < 100)) return "weibull_scale is not a speed from 0 to 100 m/s";
  if (s.frequency > 0 && !(s.shape >= 0.5 && s.shape <= 10)) return "weibull_shape is not from 0.5 to 10";
  for (guint i = 0; i < before->len; i++)
    if (fabs(g_array_index(before, Sector, i).direction - s.direction) < 0.01)
      return "this direction is given twice, and 360 is 0";
  return NULL;
}

static int compare_sectors(const void *a, const void *b) {
  const double one = ((const Sector *)a)->direction, other = ((const Sector *)b)->direction;
  return (one > other) - (one < other);
}

GArray *wind_rose_read(const char *path, Error *error) {
  g_auto(Table) table = {0};
  guint columns[COLUMNS] = {0};
  double whole = 1;
  if (!table_read(&table, path, MOST_SECTORS, error) || !find_columns(&table, path, columns, error)) return NULL;
  g_autofree Dimension *dimensions = g_new0(Dimension, table.columns);
  dimensions[columns[SCALE]] = DIMENSION_SPEED;
  if (!columns_to_si(&table, dimensions, path, error) || !find_whole(&table, columns[FREQUENCY], path, &whole, error))
    return NULL;
  g_autoptr(GArray) sectors = g_array_new(false, false, sizeof(Sector));
  for (guint row = 0; row < table.lines->len; row++) {
    const double direction = table_at(&table, row, columns[DIRECTION]);
    const Sector sector = {fmod(direction + 360, 360), table_at(&table, row, columns[FREQUENCY]) / whole,
                           table_at(&table, row, columns[SCALE]), table_at(&table, row, columns[SHAPE])};
    const char *fault =
        fabs(direction) <= 360 ? fault_of(sector, sectors) : "the direction is not from 0 to 360 degrees";
    if (fault) {
      error_set(error, STATUS_BAD_INPUT, "%s:%d: %s; correct this row", path, g_array_index(table.lines, int, row),
                fault);
      return NULL;
    }
    if (sector.frequency > 0) g_array_append_val(sectors, sector);
  }
  g_array_sort(sectors, compare_sectors);
  return g_steal_pointer(&sectors);
}
