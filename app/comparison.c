#include "app/comparison.h"

#include "app/embedded.h"
#include "io/table.h"
#include "run/summary.h"

enum { MOST_ROWS = 1000000 };

/* A formula's names cannot have dots. */
static char *without_dots(const char *text) {
  g_autoptr(GRegex) dots = g_regex_new("(?<=[a-zA-Z])\\.(?=[a-zA-Z])", 0, 0, NULL);
  return g_regex_replace_literal(dots, text, -1, 0, "_", 0, NULL);
}

static void add_constant(GArray *constants, const char *first, const char *second, double value) {
  g_autofree char *joined = g_strjoin(".", first, second, NULL), *name = without_dots(joined);
  const Constant constant = {g_intern_string(name), value};
  if (isfinite(value)) g_array_append_val(constants, constant);
}

static double evaluate(const Node *check, const char *key, const GArray *constants, Error *error) {
  g_autofree char *formula = without_dots(node_text(check, key));
  Expression expression;
  return expression_parse(&expression, formula, constants, 0, error) ? expression.value : NAN;
}

static json_t *compare_value(const Node *check, const Simulation *s, Error *error) {
  g_autoptr(GArray) constants = g_array_copy(s->setup->c->constants);
  for (guint i = 0; i < s->results.results->len; i++) {
    const char *name = results_at(&s->results, i)->name;
    const Statistics of = simulation_statistics(s, i);
    add_constant(constants, name, NULL, s->results.row[COLUMN_RESULTS + i]);
    add_constant(constants, name, "mean", of.mean);
    add_constant(constants, name, "min", of.min);
    add_constant(constants, name, "max", of.max);
    add_constant(constants, name, "frequency", of.frequency);
  }
  const double measured = evaluate(check, "value", constants, error), reference = node_find(check, "reference")->number;
  return json_pack("{so sf so}", "measured", json_number_or_null(measured), "reference", reference, "error",
                   json_number_or_null(measured / reference - 1));
}

static bool read_rows(Table *table, const char *name, const Simulation *s, Error *error) {
  const Results *r = &s->results;
  g_autofree char *path = g_strdup_printf("%s/%s.csv", s->options.folder, name);
  if (!g_str_equal(name, "history")) return table_read(table, path, MOST_ROWS, error);
  *table = (Table){g_strsplit(r->csv.header, ",", -1), 1, (guint)r->width, g_array_new(false, false, sizeof(double)),
                   g_array_new(false, true, sizeof(int))};
  g_array_append_vals(table->numbers, r->rows, (guint)(r->row_count * r->width));
  g_array_set_size(table->lines, (guint)r->row_count);
  return true;
}

static double coordinate(const json_t *points, size_t index, size_t axis) {
  return json_number_value(json_array_get(json_array_get(points, index), axis));
}

/* Returns a point for each row of the table, from the check's formulas `x` and `key`. */
static json_t *list_points(const Node *check, const char *key, const Table *table, Error *error) {
  json_t *points = json_array();
  for (guint row = 0; row < table->lines->len && error_ok(error); row++) {
    g_autoptr(GArray) constants = g_array_new(true, false, sizeof(Constant));
    for (guint column = 0; column < table->columns; column++)
      add_constant(constants, "row", table->names[column], table_at(table, row, column));
    const double x = evaluate(check, "x", constants, error);
    if (!node_find(check, "from") || x >= node_find(check, "from")->number)
      json_array_append_new(points, json_pack("[ff]", x, evaluate(check, key, constants, error)));
  }
  return points;
}

/* Returns the points of a published curve. Its file is first copied into the run's folder. */
static json_t *list_published(const Node *curve, const char *folder, Error *error) {
  g_autofree char *source = g_strconcat("validation/", node_child(curve, 0)->text, NULL),
                  *path = g_build_filename(folder, "reference.csv", NULL);
  const char *text = embedded_text(source);
  g_auto(Table) table = {0};
  json_t *points = json_array();
  if (!file_save(path, text, strlen(text), error) || !table_read(&table, path, MOST_ROWS, error)) return points;
  guint columns[2] = {0, 0};
  for (guint k = 0; k < 2; k++)
    while (!g_str_equal(table.names[columns[k]], node_child(curve, 1 + k)->text)) columns[k]++;
  for (guint row = 0; row < table.lines->len; row++)
    json_array_append_new(points,
                          json_pack("[ff]", table_at(&table, row, columns[0]), table_at(&table, row, columns[1])));
  return points;
}

static double interpolate(const json_t *points, double x) {
  size_t i = 1;
  while (i + 1 < json_array_size(points) && coordinate(points, i, 0) < x) i++;
  const double share = (x - coordinate(points, i - 1, 0)) / (coordinate(points, i, 0) - coordinate(points, i - 1, 0));
  return (1 - share) * coordinate(points, i - 1, 1) + share * coordinate(points, i, 1);
}

static json_t *compare_curve(const Node *check, const Simulation *s, Error *error) {
  g_auto(Table) table = {0};
  if (!read_rows(&table, node_text(check, "table"), s, error)) return NULL;
  json_t *measured = list_points(check, "y", &table, error);
  json_t *reference = node_find(check, "exact") ? list_points(check, "exact", &table, error)
                                                : list_published(node_find(check, "curve"), s->options.folder, error);
  double worst = json_array_size(measured) > 1 ? 0 : INFINITY, greatest = 0;
  for (size_t i = 0; i < json_array_size(reference); i++) {
    worst = fmax(worst, fabs(interpolate(measured, coordinate(reference, i, 0)) - coordinate(reference, i, 1)));
    greatest = fmax(greatest, fabs(coordinate(reference, i, 1)));
  }
  return json_pack("{so so so ss}", "measured", measured, "reference", reference, "error",
                   json_number_or_null(worst / greatest), "along", node_text(check, "x") + strlen("row."));
}

json_t *comparison_make(const Node *check, const Simulation *s, Error *error) {
  json_t *comparison = (node_find(check, "table") ? compare_curve : compare_value)(check, s, error);
  if (!error_ok(error)) {
    json_decref(comparison);
    return NULL;
  }
  const json_t *deviation = json_object_get(comparison, "error");
  const double tolerance = node_find(check, "tolerance")->number;
  json_object_update_new(comparison,
                         json_pack("{ss sf sb}", "what", node_text(check, "what"), "tolerance", tolerance, "passed",
                                   json_is_number(deviation) && fabs(json_number_value(deviation)) <= tolerance));
  return comparison;
}
