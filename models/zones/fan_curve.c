#include "models/zones/fan_curve.h"

#include <math.h>

#include "base/text.h"
#include "io/table.h"

typedef struct {
  const char *pattern;
  bool is_pressure;
  double size; /* in SI units */
} Heading;

/* The first that matches counts. */
static const Heading headings[] = {
    {"cfm|ft\\^?(3|³) ?/ ?min", false, 4.71947e-4},
    {"m\\^?(3|³) ?[/_] ?h|cmh", false, 1.0 / 3600},
    {"m\\^?(3|³) ?[/_] ?min|cmm", false, 1.0 / 60},
    {"(^|[^a-z])l ?[/_] ?s", false, 1e-3},
    {"(^|[^a-z])l ?[/_] ?min|lpm", false, 1e-3 / 60},
    {"mm[ _.]*(h2o|aq|w)", true, 9.80665},
    {"in(ch|ches)?[ _.-]*(h2o|aq|w|of)", true, 249.089},
    {"kpa", true, 1e3},
    {"mbar|hpa", true, 100},
    {"(^|[^a-z])pa([^a-z]|$)|^(static[ _]|total[ _])?(pressure([ _]rise)?|d?p)$", true, 1},
    {"m\\^?(3|³|2|²) ?[/_] ?s|^(air ?|volume[ _])?(flow([ _]?rate)?|q)$", false, 1}};

/* Returns NULL for a heading whose unit is not known. */
static const Heading *heading_of(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
    if (text_matches(headings[i].pattern, name)) return &headings[i];
  return NULL;
}

static bool take_rows(FanCurve *curve, const Table *table, const char *path, const Heading *of[2], Error *error) {
  const guint rows = table->lines->len, flows = of[0]->is_pressure;
  const bool falls = table_at(table, 0, flows) > table_at(table, rows - 1, flows);
  for (guint i = 0; i < rows; i++) {
    const guint row = falls ? rows - 1 - i : i;
    curve->flow[i] = table_at(table, row, flows) * of[flows]->size;
    curve->pressure[i] = table_at(table, row, !flows) * of[!flows]->size;
    if (i && !(curve->flow[i] > curve->flow[i - 1]))
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: the flows are not in order; sort the rows, and give each flow once", path,
                       g_array_index(table->lines, int, row));
  }
  curve->count = (int)rows;
  return curve->pressure[rows - 1] <= curve->pressure[0] ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s:%d: a fan's pressure must be lower at its greatest flow than at its least; check the columns",
                   path, g_array_index(table->lines, int, 0));
}

bool fan_curve_read(FanCurve *curve, const char *path, Error *error) {
  static const Heading flow = {"", false, 1}, pressure = {"", true, 1};
  g_auto(Table) table = {0};
  if (!table_read(&table, path, MOST_CURVE_POINTS, error)) return false;
  if (table.columns != 2 || table.lines->len < 2)
    return error_set(
        error, STATUS_BAD_INPUT,
        "%s:1: a fan's curve needs two columns and at least two rows; give the flow in m³/s, and the pressure in Pa",
        path);
  const Heading *of[2] = {table.names ? heading_of(table.names[0]) : &flow,
                          table.names ? heading_of(table.names[1]) : &pressure};
  if (!of[0] || !of[1] || of[0]->is_pressure == of[1]->is_pressure)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s:%d: these are not a flow and a pressure in known units; head them like \"flow (m3/s)\" and "
                     "\"pressure (Pa)\"",
                     path, table.header_line);
  return take_rows(curve, &table, path, of, error);
}

double fan_curve_at(const FanCurve *curve, double flow) {
  int i = 1;
  while (i < curve->count - 1 && curve->flow[i] < flow) i++;
  const double slope = (curve->pressure[i] - curve->pressure[i - 1]) / (curve->flow[i] - curve->flow[i - 1]);
  if (flow < curve->flow[0]) return curve->pressure[0] + fmin(slope, 0) * (flow - curve->flow[0]);
  return curve->pressure[i] + (flow > curve->flow[i] ? fmin(slope, 0) : slope) * (flow - curve->flow[i]);
}
