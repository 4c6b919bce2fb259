#include "models/zones/fan_curve.h"

#include <math.h>

#include "base/text.h"
#include "io/table.h"

typedef struct {
  const char *pattern;
  bool is_pressure;
  double size; /* in SI units */
} Heading;

#define KNOWN_UNITS                                                                                                    \
  "flows may be in m3/s, m3/min (CMM), m3/h (CMH), CFM, l/s, l/min, l/h or GPM, and pressures in Pa, kPa, mbar, bar, " \
  "psi, mmH2O, cmH2O or inH2O"
#define WORD(letters) "(?<![a-z])(" letters ")(?![a-z])"
#define CUBED "(\\^?3|³|\xb3)"
#define PER " ?[/_] ?"
#define WATER "[ _.-]*(of[ _])?(h(2|₂)o|aq|w\\.?[gcs](?![a-z])|water)"

/* Shares of the curve's range. */
#define MOST_JITTER 0.02   /* of the flow, by which digitised points may be out of order */
#define MOST_RISE 0.1      /* of the pressure, between rows that had to be sorted */
#define MOST_MISMATCH 0.03 /* between columns that give the same in different units */
/* The greatest flow's speed over that of a jet with the greatest pressure. Real fans and blowers lie well within. */
#define LEAST_SPEED_RATIO 0.003
#define MOST_SPEED_RATIO 4

/* The first that matches counts. */
static const Heading headings[] = {
    {"cfm|(ft" CUBED "|cu\\.? ?ft)" PER "min", false, 4.71947e-4},
    {"m" CUBED PER "h|cmh", false, 1.0 / 3600},
    {"m" CUBED PER "min|cmm(?![a-z])", false, 1.0 / 60},
    {WORD("l" PER "s(ec)?|lps"), false, 1e-3},
    {WORD("l" PER "min|lpm"), false, 1e-3 / 60},
    {WORD("l" PER "hr?|lph"), false, 1e-3 / 3600},
    {WORD("gpm"), false, 3.785412e-3 / 60},
    {"mm" WATER "|kgf?" PER "m(\\^?2|²)", true, 9.80665},
    {"cm" WATER, true, 98.0665},
    {"(in(ch|ches)?|\")" WATER "|" WORD("iw[gc]"), true, 249.089},
    {"kpa", true, 1e3},
    {"mbar|hpa", true, 100},
    {WORD("bar"), true, 1e5},
    {WORD("psi[gd]?"), true, 6894.757},
    {WORD("pa|pascals?|n" PER "m(\\^?2|²)") "|^(static[ _]|total[ _])?(pressure([ _]rise)?|d?p)$", true, 1},
    {"m\\^?(3|³|\xb3|2|²|\xb2)" PER "s|^(air ?|volume[ _])?(flow([ _]?rate)?|q)$", false, 1}};

/* A column, and the size of its unit. */
typedef struct {
  int index;
  double unit;
} Column;

/* Returns NULL for a heading whose unit is not known. */
static const Heading *heading_of(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
    if (text_matches(headings[i].pattern, name)) return &headings[i];
  return NULL;
}

static double value_at(const Table *table, guint row, Column column) {
  return table_at(table, row, (guint)column.index) * column.unit;
}

static bool columns_agree(const Table *table, Column one, Column other) {
  double largest = 0, mismatch = 0;
  for (guint row = 0; row < table->lines->len; row++) {
    largest = MAX(largest, fabs(value_at(table, row, one)));
    mismatch = MAX(mismatch, fabs(value_at(table, row, one) - value_at(table, row, other)));
  }
  return mismatch <= MOST_MISMATCH * largest;
}

/* Other columns, such as the power or the noise, are left out. So is a total pressure beside another. */
static bool find_column(const Table *table, bool is_pressure, Column *found, const char *path, Error *error) {
  const char *what = is_pressure ? "pressure" : "flow";
  int unknown = -1;
  found->index = -1;
  for (int totals = 0; totals < 2 && found->index < 0; totals++)
    for (int i = 0; i < (int)table->columns; i++) {
      const char *name = table->names[i];
      if (text_matches("power|noise|sound|effic", name) || text_matches("total|dynamic|velocity", name) != totals)
        continue;
      const Heading *heading = heading_of(name);
      if (!heading && (unknown < 0 || strstr(name, what))) unknown = i;
      if (!heading || heading->is_pressure != is_pressure) continue;
      if (found->index < 0) *found = (Column){i, heading->size};
      if (!columns_agree(table, *found, (Column){i, heading->size}))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s:%d: \"%.40s\" and \"%.40s\" are different %ss; give one curve in each file", path,
                         table->header_line, table->headings[found->index], table->headings[i], what);
    }
  if (found->index >= 0) return true;
  if (unknown >= 0)
    return error_set(error, STATUS_BAD_INPUT, "%s:%d: \"%.40s\" is not a %s in known units; " KNOWN_UNITS, path,
                     table->header_line, table->headings[unknown], what);
  return error_set(error, STATUS_BAD_INPUT,
                   "%s:%d: no column is a %s; head them like \"flow (m3/s)\" and \"pressure (Pa)\"", path,
                   table->header_line, what);
}

typedef struct {
  double flow, pressure;
  int line;
} Point;

static int compare_flows(const void *a, const void *b) {
  const double one = ((const Point *)a)->flow, other = ((const Point *)b)->flow;
  return (one > other) - (one < other);
}

/* Sorts the points. Neighbours that have the same flow, or were slightly out of order, become their mean. Two curves in
 * one file would become a zigzag, which is refused. */
static bool take_points(FanCurve *curve, GArray *list, const char *path, Error *error) {
  Point *points = (Point *)(void *)list->data;
  const int count = (int)list->len, order = points[0].flow > points[count - 1].flow ? -1 : 1;
  g_array_sort(list, compare_flows);
  const double jitter = MOST_JITTER * (points[count - 1].flow - points[0].flow);
  double highest = 0;
  for (int i = 0; i < count; i++) highest = MAX(highest, points[i].pressure);
  curve->count = 0;
  for (int i = 0, pooled = 0; i < count; i++) {
    const Point point = points[i], before = points[MAX(i - 1, 0)];
    const bool was_swapped = order * (point.line - before.line) < 0;
    const bool joins = i && (point.flow == before.flow || (was_swapped && point.flow - before.flow < jitter));
    if (was_swapped && point.pressure - before.pressure > MOST_RISE * highest)
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: the flows are not in order, and once sorted the pressure jumps up after this row; give "
                       "one curve in each file",
                       path, before.line);
    pooled = joins ? pooled + 1 : 1;
    const int last = (curve->count += !joins) - 1;
    curve->flow[last] = (curve->flow[last] * (pooled - 1) + point.flow) / pooled;
    curve->pressure[last] = (curve->pressure[last] * (pooled - 1) + point.pressure) / pooled;
  }
  return (curve->count > 1 && curve->pressure[curve->count - 1] <= curve->pressure[0]) ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s:%d: a fan's pressure must be lower at its greatest flow than at its least; check the columns",
                   path, points[0].line);
}

bool fan_curve_read(FanCurve *curve, const char *path, Error *error) {
  g_auto(Table) table = {0};
  if (!table_read(&table, path, MOST_CURVE_POINTS, error)) return false;
  if (table.lines->len < 2 || (!table.names && table.columns != 2))
    return error_set(error, STATUS_BAD_INPUT,
                     "%s:1: a fan's curve needs at least two rows, and two columns unless they have headings; give the "
                     "flow in m³/s, and the pressure in Pa",
                     path);
  Column flow = {0, 1}, pressure = {1, 1};
  if (table.names &&
      !(find_column(&table, false, &flow, path, error) && find_column(&table, true, &pressure, path, error)))
    return false;
  g_autoptr(GArray) points = g_array_new(false, false, sizeof(Point));
  for (guint row = 0; row < table.lines->len; row++) {
    const Point point = {value_at(&table, row, flow), value_at(&table, row, pressure),
                         g_array_index(table.lines, int, row)};
    g_array_append_val(points, point);
  }
  return take_points(curve, points, path, error);
}

char *fan_curve_ends(const FanCurve *curve, int dimensions) {
  const int last = curve->count - 1;
  const char *unit = dimensions == 2 ? "m²/s" : "m³/s";
  return g_strdup_printf("from %.4g Pa at %.4g %s to %.4g Pa at %.4g %s", curve->pressure[0], curve->flow[0], unit,
                         curve->pressure[last], curve->flow[last], unit);
}

void fan_curve_check(const FanCurve *curve, const char *zone, double area, double density, GPtrArray *warnings) {
  double highest = 0;
  for (int i = 0; i < curve->count; i++) highest = MAX(highest, curve->pressure[i]);
  if (highest == 0) return;
  const double speed = curve->flow[curve->count - 1] / area, ratio = speed / sqrt(2 * highest / density);
  g_autofree char *warning = g_strdup_printf(
      "the curve of zones.%s has at most %.3g Pa, and ends at %.3g m/s through the fan, which is unlike any real fan; "
      "name the units in its headings, like \"flow (CFM),pressure (inH2O)\", and check the fan's size",
      zone, highest, speed);
  if ((ratio < LEAST_SPEED_RATIO || ratio > MOST_SPEED_RATIO) &&
      !g_ptr_array_find_with_equal_func(warnings, warning, g_str_equal, NULL))
    g_ptr_array_add(warnings, g_steal_pointer(&warning));
}

double fan_curve_at(const FanCurve *curve, double flow) {
  int i = 1;
  while (i < curve->count - 1 && curve->flow[i] < flow) i++;
  const double slope = (curve->pressure[i] - curve->pressure[i - 1]) / (curve->flow[i] - curve->flow[i - 1]);
  if (flow < curve->flow[0]) return curve->pressure[0] + fmin(slope, 0) * (flow - curve->flow[0]);
  return curve->pressure[i] + (flow > curve->flow[i] ? fmin(slope, 0) : slope) * (flow - curve->flow[i]);
}
