#include "app/sweep_report.h"

#include <math.h>

#include "base/lines.h"
#include "base/text.h"
#include "io/files.h"
#include "report/page.h"
#include "report/plot.h"

enum { MOST_PLOTS = 12, MOST_CURVES = 50, MOST_DOUBTS = 30 };

/* A point that has not run to its end has no results, since its means would pass for the true ones. */
static json_t *results_of(const SweepPoint *point) {
  const char *status = sweep_status(point);
  return g_str_equal(status, "finished") || g_str_equal(status, "steady") ? json_object_get(point->summary, "results")
                                                                          : NULL;
}

static double number_of(const SweepPoint *point, const char *result, const char *which) {
  const json_t *value = json_object_get(json_object_get(results_of(point), result), which);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Returns the units of the results that any point has, by name, or only of those in its answer. */
static json_t *result_units(const Sweep *sweep, bool only_answer) {
  json_t *units = json_object(), *result;
  for (const SweepPoint *p = sweep->points; p < sweep->points + sweep->count; p++) {
    const json_t *answer = json_object_get(p->summary, "answer");
    const char *name;
    json_object_foreach(only_answer ? NULL : results_of(p), name, result)
      json_object_set(units, name, json_object_get(result, "unit"));
    for (size_t i = 0;
         only_answer && results_of(p) && i < json_array_size(answer) && json_object_size(units) < MOST_PLOTS; i++) {
      name = json_string_value(json_array_get(answer, i));
      json_object_set(units, name, json_object_get(json_object_get(results_of(p), name), "unit"));
    }
  }
  return units;
}

/* A spreadsheet would run text that begins as a formula does, so that gets an apostrophe. */
static void add_field(GString *table, const char *text) {
  char *end;
  g_ascii_strtod(text, &end);
  g_autoptr(GString) field = g_string_new(*end && strchr("=+-@\t\r", *text) ? "'" : "");
  g_string_replace(g_string_append(field, text), "\"", "\"\"", 0);
  g_string_append_printf(table, strpbrk(text, ",;\"\r\n") ? "\"%s\"," : "%s,", field->str);
}

static void end_row(GString *table) { table->str[table->len - 1] = '\n'; }

static bool write_table(const Sweep *sweep, Error *error) {
  json_t *units = result_units(sweep, false), *unit;
  const char *name;
  g_autoptr(GString) table = g_string_new("");
  for (guint k = 0; k < sweep->keys->len; k++) add_field(table, sweep_key(sweep, k)->key);
  add_field(table, "status");
  json_object_foreach(units, name, unit) g_string_append_printf(table, "%s,%s.error,", name, name);
  end_row(table);
  for (guint i = 0; i < sweep->count; i++) {
    for (guint k = 0; k < sweep->keys->len; k++) add_field(table, swept_value(sweep_key(sweep, k), i));
    add_field(table, sweep_status(&sweep->points[i]));
    json_object_foreach(units, name, unit) {
      const double numbers[] = {number_of(&sweep->points[i], name, "mean"),
                                number_of(&sweep->points[i], name, "error")};
      for (int k = 0; k < 2; k++)
        g_string_append_printf(table, "%s,", isnan(numbers[k]) ? "" : number_text(numbers[k]).text);
    }
    end_row(table);
  }
  json_decref(units);
  g_autofree char *path = g_build_filename(sweep->folder, "sweep.csv", NULL);
  return file_save(path, table->str, table->len, error);
}

/* The plots run along the key with the most values, and a number goes before a word. */
static const SweptKey *plotted_key(const Sweep *sweep) {
  const SweptKey *best = sweep_key(sweep, 0);
  for (guint k = 1; k < sweep->keys->len; k++) {
    const SweptKey *key = sweep_key(sweep, k);
    const bool is_line = key->is_numeric && key->values->len > 1, was_line = best->is_numeric && best->values->len > 1;
    if (is_line != was_line ? is_line : key->values->len > best->values->len) best = key;
  }
  return best;
}

static double position_of(const SweptKey *key, guint point) {
  return key->is_numeric ? g_ascii_strtod(swept_value(key, point), NULL) : swept_place(key, point);
}

/* On a linear axis, most of such values would crowd at its start. */
static bool spans_decades(const SweptKey *key) {
  double least = INFINITY, most = 0, sum = 0;
  for (guint i = 0; i < key->values->len && key->is_numeric; i++) {
    const double value = position_of(key, i * key->stride);
    least = MIN(least, value);
    most = MAX(most, value);
    sum += value;
  }
  return least > 0 && most >= 30 * least && sum < 0.4 * most * key->values->len;
}

static int by_position(const void *a, const void *b, void *key) {
  const double one = position_of(key, *(const guint *)a), other = position_of(key, *(const guint *)b);
  return (one > other) - (one < other);
}

/* Plots one result against another, or if `x` is NULL against the key. The other keys tell the curves apart. */
static void add_plot(GString *page, const Sweep *sweep, const char *x, const char *y, const char *label) {
  const SweptKey *key = plotted_key(sweep);
  const bool is_logarithmic = spans_decades(key);
  g_autofree char *axis = g_strdup_printf(is_logarithmic ? "log10(%s)" : "%s", key->key);
  g_auto(Plot) plot = plot_create(x ? x : axis, label);
  plot.has_marks = true;
  plot.words = x || key->is_numeric ? NULL : (char **)key->values->pdata;
  g_autoptr(GArray) along = g_array_new(false, false, sizeof(guint));
  for (guint point = 0; along->len < key->values->len; point += key->stride) g_array_append_val(along, point);
  g_array_sort_with_data(along, by_position, (void *)key);
  for (guint first = 0; first < sweep->count && plot.curves->len < MOST_CURVES; first++) {
    if (swept_place(key, first)) continue;
    g_autofree char *name = sweep_describe(sweep, first, key, ", ");
    GArray *points = plot_add_curve(&plot, *name ? name : NULL);
    for (guint k = 0; k < along->len; k++) {
      const guint point = first + g_array_index(along, guint, k);
      const SweepPoint *p = &sweep->points[point];
      const double place = is_logarithmic ? log10(position_of(key, point)) : position_of(key, point);
      const PlotPoint shown = {x ? number_of(p, x, "mean") : place, number_of(p, y, "mean"),
                               x ? number_of(p, x, "error") : 0, number_of(p, y, "error")};
      g_array_append_val(points, shown);
    }
  }
  plot_draw(&plot, page);
}

static char *label_of(const char *name, const json_t *unit) {
  return g_strdup_printf(json_string_length(unit) ? "%s (%s)" : "%s", name, json_string_value(unit));
}

static void add_plots(GString *page, const Sweep *sweep, json_t *units) {
  const char *name;
  json_t *unit;
  g_string_append(page, "<div class=plots>");
  json_object_foreach(units, name, unit) {
    g_autofree char *label = label_of(name, unit);
    add_plot(page, sweep, NULL, name, label);
    if (!g_str_has_suffix(name, ".cl") || !plotted_key(sweep)->is_numeric) continue;
    g_autofree char *drag = g_strdup(name), *polar = g_strconcat("The polar: ", name, NULL);
    drag[strlen(drag) - 1] = 'd';
    add_plot(page, sweep, drag, name, polar);
  }
  g_string_append(page, "</div>\n<p class=note>The bars are 95% intervals, and of the grid's error they hold only that "
                        "of narrow gaps and pores. Drag "
                        "across a plot to zoom, and double-click to see all.</p>\n");
}

static void add_doubts(GString *page, const Sweep *sweep) {
  g_autoptr(GPtrArray) doubts = lines_create();
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GRegex) figures = g_regex_new("-?\\d[-+.e\\d]*", G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < sweep->count && doubts->len < MOST_DOUBTS; i++) {
    const SweepPoint *p = &sweep->points[i];
    g_autofree char *name = sweep_describe(sweep, i, NULL, ", ");
    const char *fault =
        error_ok(&p->failure) ? json_string_value(json_object_get(p->summary, "error")) : p->failure.message;
    if (fault && g_hash_table_add(seen, g_strdup(fault))) add_line(doubts, "%s: %s", name, fault);
    const json_t *warnings = json_object_get(p->summary, "warnings");
    for (size_t k = 0; k < json_array_size(warnings); k++) {
      const char *text = json_string_value(json_array_get(warnings, k));
      if (text && g_hash_table_add(seen, g_regex_replace_literal(figures, text, -1, 0, "", 0, NULL)))
        add_line(doubts, "%s: %s", name, text);
    }
  }
  if (doubts->len) g_string_append(page, "<p>Each warning is given for the first point that has it.</p>\n");
  page_list(page, "<ul class=doubts>", doubts);
}

static void add_points(GString *page, const Sweep *sweep, json_t *units) {
  const char *name;
  json_t *unit;
  g_string_append(page, "<h2>Points</h2>\n<div class=wide><table class=numbers><tr>");
  for (guint k = 0; k < sweep->keys->len; k++) page_text(page, "<th>", sweep_key(sweep, k)->key, "</th>");
  g_string_append(page, "<th>status</th>");
  json_object_foreach(units, name, unit) {
    g_autofree char *label = label_of(name, unit);
    page_text(page, "<th>", label, "</th>");
  }
  for (guint i = 0; i < sweep->count; i++) {
    const SweepPoint *p = &sweep->points[i];
    g_string_append(page, "</tr>\n<tr>");
    for (guint k = 0; k < sweep->keys->len; k++) page_text(page, "<td>", swept_value(sweep_key(sweep, k), i), "</td>");
    g_string_append_printf(page, "<td class=%s>", sweep_status(p));
    if (p->summary) g_string_append_printf(page, "<a href='./%s/report.html'>", p->name);
    g_string_append_printf(page, "%s%s</td>", sweep_status(p), p->summary ? "</a>" : "");
    json_object_foreach(units, name, unit) {
      g_autofree char *text = text_with_error(number_of(p, name, "mean"), number_of(p, name, "error"));
      page_text(page, "<td>", results_of(p) ? text : "", "</td>");
    }
  }
  g_string_append(page, "</tr></table></div>\n<p class=note>sweep.csv has every result.</p>\n");
}

bool sweep_report_write(const Sweep *sweep, const char *title, bool goes_on, Error *error) {
  if (!write_table(sweep, error)) return false;
  guint answered = 0;
  for (guint i = 0; i < sweep->count; i++) answered += results_of(&sweep->points[i]) != NULL;
  GString *page = page_begin(title, goes_on);
  g_string_append_printf(page, "<p>%s%u of %u points have results.</p>\n", goes_on ? "<b>running</b>: " : "", answered,
                         sweep->count);
  json_t *units = result_units(sweep, true);
  add_plots(page, sweep, units);
  add_doubts(page, sweep);
  add_points(page, sweep, units);
  json_decref(units);
  return page_save(page, sweep->folder, error);
}

char *sweep_point_line(const Sweep *sweep, guint point) {
  const SweepPoint *p = &sweep->points[point];
  g_autofree char *name = sweep_describe(sweep, point, NULL, " ");
  GString *line = g_string_new("");
  g_string_printf(line, "%-20s %-8s", name, sweep_status(p));
  const json_t *answer = json_object_get(p->summary, "answer");
  for (size_t i = 0; results_of(p) && i < MIN(json_array_size(answer), 2); i++) {
    const char *result = json_string_value(json_array_get(answer, i));
    g_autofree char *text = text_with_error(number_of(p, result, "mean"), number_of(p, result, "error"));
    g_string_append_printf(line, "  %s %s", result, text);
  }
  const size_t warnings = json_array_size(json_object_get(p->summary, "warnings"));
  if (warnings) g_string_append_printf(line, "  (%zu warning%s)", warnings, warnings > 1 ? "s" : "");
  return g_string_free(line, false);
}
