#include "io/columns.h"

#include <math.h>

/* Matches u, the micro sign in UTF-8 or Windows-1252, or the Greek letter mu. */
#define MICRO "(u|µ|\xb5|μ)"
#define SECONDS "s(ec(ond)?s?)?"
#define METRES "(m|met(er|re)s?)"
#define PER "( ?/ ?|[ _]?per[ _]?|_|p)"

/* A value in SI units is the number, times `times`, divided by `over`. Both factors are exact in floating point,
 * whereas 0.001 is not. */
typedef struct {
  Dimension dimension;
  const char *pattern;
  double times, over;
} Unit;

static const Unit units[] = {
    {DIMENSION_TIME, "(m|milli[ _-]?)" SECONDS, 1, 1e3},
    {DIMENSION_TIME, "(" MICRO "|micro[ _-]?)" SECONDS, 1, 1e6},
    {DIMENSION_TIME, "(n|nano[ _-]?)" SECONDS, 1, 1e9},
    {DIMENSION_TIME, "min(ute)?s?", 60, 1},
    {DIMENSION_TIME, "h|hrs?|hours?", 3600, 1},
    {DIMENSION_TIME, "days?", 86400, 1},
    {DIMENSION_TIME, SECONDS, 1, 1},
    {DIMENSION_LENGTH, "(c|centi)" METRES, 1, 1e2},
    {DIMENSION_LENGTH, "(m|milli)" METRES, 1, 1e3},
    {DIMENSION_LENGTH, "(" MICRO "|micro)" METRES "|microns?", 1, 1e6},
    {DIMENSION_LENGTH, "(n|nano)" METRES, 1, 1e9},
    {DIMENSION_LENGTH, METRES, 1, 1},
    {DIMENSION_SPEED, "km" PER "?h(r|our)?|kph", 1, 3.6},
    {DIMENSION_SPEED, "mph", 1609.344, 3600},
    {DIMENSION_SPEED, "knots?|kts?|kn", 1852, 3600},
    {DIMENSION_SPEED, "cm" PER "s", 1, 1e2},
    {DIMENSION_SPEED, "mm" PER "s", 1, 1e3},
    {DIMENSION_SPEED, MICRO "m" PER "s", 1, 1e6},
    {DIMENSION_SPEED, "m" PER "s", 1, 1},
    {DIMENSION_DENSITY, "g" PER "(cm(3|\\^3|³|\xb3)|cc|ml)", 1e3, 1},
    {DIMENSION_DENSITY, "kg" PER "m(3|\\^3|³|\xb3)", 1, 1},
};

static bool matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Returns the first unit of a dimension that appears in `text` between the patterns `before` and `after`, or NULL. */
static const Unit *find_unit(const char *text, Dimension dimension, const char *before, const char *after) {
  for (const Unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++) {
    g_autofree char *pattern = g_strdup_printf("(%s)(%s)(%s)", before, unit->pattern, after);
    if (unit->dimension == dimension && matches(pattern, text)) return unit;
  }
  return NULL;
}

/* Returns the unit in a heading, or NULL. The unit is in brackets, or is a word of its own as in t_ms or ElapsedMs, or
 * directly follows the quantity's name as in TIMEMS. */
static const Unit *unit_of_heading(const char *heading, Dimension dimension) {
  const Unit *bracketed = find_unit(heading, dimension, "[[({] *", " *[])}]");
  if (bracketed) return bracketed;
  return find_unit(heading, dimension,
                   "(?<![a-z\x80-\xff])|(?-i:(?<=[a-z])(?=[A-Z]))|(time|stamp|elapsed|^t)(in)?(?!h|s\\b)|"
                   "^([xyzrd]|radius|diameter|[uv]_?[xyz]|[uvw]|density|rho)",
                   "(?![a-z\x80-\xff])");
}

double column_unit(const char *heading, Dimension dimension) {
  const Unit *unit = unit_of_heading(heading, dimension);
  return unit ? unit->times / unit->over : 0;
}

bool column_is_named(const char *heading, const char *pattern, Dimension dimension) {
  g_autofree char *alone = g_strdup_printf("^(%s)$", pattern);
  g_autofree char *before = g_strdup_printf("^(%s)[ _./,-]*(in[ _]*)?[[({]? *", pattern);
  return matches(alone, heading) || find_unit(heading, dimension, before, " *[])}]?$");
}

static bool is_other_than_si(const Unit *unit) { return unit && unit->times != unit->over; }

/* Whether a title line names a unit of time or length that is not SI. A title is free text, so the unit counts only in
 * brackets or after a quantity's name. "diameter (mm): 6" does not count, since it describes no column. */
static bool names_other_unit(const char *line) {
  for (Dimension dimension = DIMENSION_TIME; dimension <= DIMENSION_LENGTH; dimension++) {
    const char *name = dimension == DIMENSION_TIME ? "\\btimes?[ _./]*(in[ _]*)?|\\bt[ _./]+(in +)?(?!(?<= )h\\b)"
                                                   : "\\b[xyz][ _./]+(in +)?";
    const Unit *bracketed = find_unit(line, dimension, "[([] *(?!h *[])]|(?-i:US))", " *[])](?! *[:=] *\\d)"),
               *named = find_unit(line, dimension, name, "\\b"),
               *hours = find_unit(line, dimension, "\\b(time|t) *[([] *", " *[])]");
    if (is_other_than_si(bracketed) || is_other_than_si(named) || is_other_than_si(hours)) return true;
  }
  return false;
}

bool columns_to_si(Table *table, const Dimension *dimensions, const char *path, Error *error) {
  bool stated = false;
  for (guint column = 0; table->headings && column < table->columns; column++) {
    if (dimensions[column] != DIMENSION_NONE && matches("%|percent", table->headings[column]))
      return error_set(error, STATUS_BAD_INPUT, "%s:%d: a column is headed \"%.40s\"; give it in SI units, such as s",
                       path, table->header_line, table->headings[column]);
    const Unit *unit = unit_of_heading(table->headings[column], dimensions[column]);
    stated |= unit != NULL;
    for (guint row = 0; unit && row < table->lines->len; row++) {
      double *value = &g_array_index(table->numbers, double, (size_t)row * table->columns + column);
      *value = *value * unit->times / unit->over;
    }
  }
  for (guint i = 0; !stated && i < table->titles->len; i++)
    if (names_other_unit(table->titles->pdata[i]))
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%u: this line names a unit that is not SI; put it in the heading of its column, as in "
                       "\"time (ms),factor\", or take it out",
                       path, i + 1);
  return true;
}

/* Whether a column only numbers the rows. It must hold integers, and is usually known by its heading. */
static bool is_index(const Table *table, guint column) {
  bool counts = true;
  for (guint row = 0; row < table->lines->len; row++) {
    const double value = table_at(table, row, column);
    if (value != round(value)) return false;
    counts &= value == table_at(table, 0, column) + row;
  }
  const char *heading = table->headings[column];
  if (matches("^(|unnamed: \\d+|level_0|(\\w+[ _]?)?(id|idx|index)|#|i|n|no\\.?|nr\\.?|num|number|row)$", heading) &&
      !matches("fluid|liquid|solid", heading))
    return true;
  /* Under any other heading, an index must be the first column, count up by one, and precede a time or x column. */
  return counts && column == 0 &&
         !matches("^(t|[xyzrd])(?![a-z])|time|radius|diameter|density|rho|^[uvw].?$", heading) &&
         matches("^(time|[tx](?![a-z]))", table->headings[1]);
}

static void remove_name(GStrv names, guint column) {
  const guint count = g_strv_length(names);
  g_free(names[column]);
  memmove(names + column, names + column + 1, (count - column) * sizeof *names);
}

void columns_drop_index(Table *table) {
  for (guint column = table->headings ? table->columns : 0; column-- > 0 && table->columns > 2;) {
    if (!is_index(table, column)) continue;
    double *numbers = (double *)(void *)table->numbers->data;
    guint kept = 0;
    for (guint i = 0; i < table->numbers->len; i++)
      if (i % table->columns != column) numbers[kept++] = numbers[i];
    g_array_set_size(table->numbers, kept);
    remove_name(table->headings, column);
    remove_name(table->names, column);
    table->columns--;
  }
}
