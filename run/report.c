#include "run/report.h"

#include "analysis/cycles.h"
#include "output/colour_map.h"
#include "run/summary.h"

enum {
  PLOT_WIDTH = 340,
  PLOT_HEIGHT = 170,
  PLOT_LEFT = 76,
  PLOT_RIGHT = 14,
  PLOT_TOP = 8,
  PLOT_BOTTOM = 34,
  MOST_PLOTS = 200
};

static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2330;max-width:1100px;margin:2em auto;padding:0 1em}"
    "h1{margin-bottom:.1em;overflow-wrap:anywhere}h2{margin-top:1.6em;border-bottom:1px solid #d5d9e0}"
    "table{border-collapse:collapse}th,td{padding:2px 18px 2px 0;text-align:left;vertical-align:top}"
    ".wide{overflow-x:auto}.numbers td+td,.numbers th+th{text-align:right;font-variant-numeric:tabular-nums}"
    ".numbers tr+tr{border-top:1px solid #eceef2}.warnings{background:#fff4d6;padding:.6em .6em .6em 2em}"
    ".diverged{color:#b3261e}figure{display:inline-block;margin:6px 14px 10px 0}figcaption{font-weight:600}"
    "img{max-width:100%}svg text{font-size:11px;fill:#4a5364}pre{background:#f4f5f8;padding:1em;overflow-x:auto}";

/* Adds text between two pieces of markup. The text is escaped, since the user may have written it. */
static void add_text(GString *page, const char *before, const char *text, const char *after) {
  g_autofree char *valid = g_utf8_make_valid(text, -1), *escaped = g_markup_escape_text(valid, -1);
  g_string_append_printf(page, "%s%s%s", before, escaped, after);
}

static void add_list(GString *page, const char *opening, const GPtrArray *lines) {
  if (!lines->len) return;
  g_string_append(page, opening);
  for (guint i = 0; i < lines->len; i++) add_text(page, "<li>", lines->pdata[i], "</li>\n");
  g_string_append(page, "</ul>\n");
}

static void add_number(GString *page, double value, int digits) {
  if (isfinite(value))
    g_string_append_printf(page, "<td>%.*g</td>", digits, value);
  else
    g_string_append(page, "<td></td>");
}

static bool is_always_zero(const Results *r, size_t result) {
  for (size_t row = 0; row < r->row_count; row++)
    if (r->rows[row * r->width + COLUMN_RESULTS + result] != 0) return false;
  return true;
}

static void add_table(GString *page, const Simulation *s) {
  g_string_append(page, "<div class=wide><table class=numbers><tr><th>result<th>unit<th>mean<th>± "
                        "95%<th>min<th>max<th>last<th>frequency (Hz)");
  const bool by_cycles = s->setup->c->period > 0;
  g_string_append(page, by_cycles ? "<th>change in a cycle</tr>\n" : "</tr>\n");
  for (guint i = 0; i < s->results.results->len; i++) {
    if (is_always_zero(&s->results, i)) continue;
    const Statistics of = summary_statistics(s, i);
    const double numbers[] = {of.mean, of.error, of.min, of.max, of.last, of.frequency};
    add_text(page, "<tr><td>", results_at(&s->results, i)->name, "</td>");
    add_text(page, "<td>", results_at(&s->results, i)->unit, "</td>");
    for (size_t k = 0; k < G_N_ELEMENTS(numbers); k++) add_number(page, numbers[k], k == 1 ? 2 : 6);
    if (by_cycles) add_number(page, cycle_change(&s->results, i).greatest, 2);
    g_string_append(page, "</tr>\n");
  }
  g_string_append(page, "</table></div>\n<p>Results that are zero throughout are left out.</p>\n");
}

typedef struct {
  double low, high, end_time;
} Axes;

static double plot_x(const Axes *axes, double time) {
  return PLOT_LEFT + time / axes->end_time * (PLOT_WIDTH - PLOT_LEFT - PLOT_RIGHT);
}

static double plot_y(const Axes *axes, double value) {
  const double share = (axes->high - value) / (axes->high - axes->low);
  return PLOT_TOP + CLAMP(share, 0, 1) * (PLOT_HEIGHT - PLOT_TOP - PLOT_BOTTOM);
}

static void add_axes(GString *page, const Axes *axes) {
  const Ticks values = ticks_between(axes->low, axes->high, 5), times = ticks_between(0, axes->end_time, 4);
  for (int i = 0; i < values.count; i++) {
    const Tick tick = tick_at(values, i);
    const double y = plot_y(axes, tick.value);
    g_string_append_printf(page,
                           "<path d='M%d %.1fH%d' stroke='#d5d9e0'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>",
                           PLOT_LEFT, y, PLOT_WIDTH - PLOT_RIGHT, PLOT_LEFT - 5, y + 4, tick.text);
  }
  for (int i = 0; i < times.count; i++)
    g_string_append_printf(page, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                           plot_x(axes, tick_at(times, i).value), PLOT_HEIGHT - 19, tick_at(times, i).text);
  g_string_append_printf(page, "<text x='%.1f' y='%d' text-anchor='middle'>time (s)</text>",
                         plot_x(axes, axes->end_time / 2), PLOT_HEIGHT - 4);
}

/* Rows that share a pixel are drawn by their least and greatest, so that no swing is lost. */
static void add_curve(GString *page, const Axes *axes, const Results *r, size_t column, size_t first) {
  g_string_append(page, "<polyline fill='none' stroke='#1f5fbf' stroke-width='1.4' stroke-linejoin='round' points='");
  const size_t together = MAX(1, r->row_count / PLOT_WIDTH);
  for (size_t row = first; row < r->row_count; row += together) {
    size_t least = row, most = row;
    for (size_t other = row; other < MIN(row + together, r->row_count); other++) {
      if (r->rows[other * r->width + column] < r->rows[least * r->width + column]) least = other;
      if (r->rows[other * r->width + column] > r->rows[most * r->width + column]) most = other;
    }
    const double *ends[] = {r->rows + MIN(least, most) * r->width, r->rows + MAX(least, most) * r->width};
    for (int end = 0; end <= (least != most); end++)
      g_string_append_printf(page, "%.1f,%.1f ", plot_x(axes, ends[end][COLUMN_TIME]), plot_y(axes, ends[end][column]));
  }
  g_string_append(page, "'/>");
}

static bool add_plot(GString *page, const Simulation *s, size_t index) {
  const Results *r = &s->results;
  const Result *result = results_at(r, index);
  const size_t column = COLUMN_RESULTS + index, first = MAX(result->first_row, result->source == SOURCE_LINKS);
  Axes axes = {INFINITY, -INFINITY, r->rows[(r->row_count - 1) * r->width + COLUMN_TIME]};
  /* The jolt of a sudden start would flatten the rest. */
  for (size_t row = MAX(first, result->source == SOURCE_LINKS ? r->row_count / 20 : 0); row < r->row_count; row++) {
    axes.low = MIN(axes.low, r->rows[row * r->width + column]);
    axes.high = MAX(axes.high, r->rows[row * r->width + column]);
  }
  const double span = axes.high - axes.low;
  if (!(span > 1e-12 * fabs(axes.high))) return false;
  axes = (Axes){axes.low - 0.05 * span, axes.high + 0.05 * span, axes.end_time};
  add_text(page, "<figure><figcaption>", result->name, *result->unit ? " (" : "");
  add_text(page, "", result->unit, *result->unit ? ")</figcaption>" : "</figcaption>");
  g_string_append_printf(page, "<svg width='%d' height='%d' role='img'>", PLOT_WIDTH, PLOT_HEIGHT);
  const double from = plot_x(&axes, (double)s->setup->numerics.average_from * s->setup->numerics.units.time_step),
               to = plot_x(&axes, axes.end_time);
  if (from < to && s->ending != END_STEADY)
    g_string_append_printf(page, "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='#eef3fb'/>", from, PLOT_TOP,
                           to - from, PLOT_HEIGHT - PLOT_TOP - PLOT_BOTTOM);
  add_axes(page, &axes);
  add_curve(page, &axes, r, column, first);
  g_string_append(page, "</svg></figure>\n");
  return true;
}

static void add_results(GString *page, const Simulation *s) {
  if (!s->results.row_count) return;
  g_string_append(page, "<h2>Results</h2>\n");
  g_autofree char *cycle = summary_cycle_text(s);
  if (cycle) add_text(page, "<p>", cycle, "</p>\n");
  add_table(page, s);
  if (s->results.row_count < 2) return;
  g_string_append_printf(page, "<h2>History</h2>\n%s",
                         s->ending == END_STEADY ? "" : "<p>The statistics cover the shaded time.</p>\n");
  int plots = 0;
  for (guint i = 0; i < s->results.results->len && plots < MOST_PLOTS; i++) plots += add_plot(page, s, i);
  if (plots == MOST_PLOTS) g_string_append(page, "<p>The rest are in history.csv.</p>\n");
}

static void add_pictures(GString *page, const Simulation *s) {
  g_autoptr(GPtrArray) paths = outputs_pictures(s->outputs);
  if (paths->len) g_string_append(page, "<h2>Pictures</h2>\n");
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *data = NULL, *name = g_path_get_basename(paths->pdata[i]);
    size_t bytes;
    if (!g_file_get_contents(paths->pdata[i], &data, &bytes, NULL)) continue;
    g_autofree char *encoded = g_base64_encode((const guchar *)data, bytes);
    add_text(page, "<figure><figcaption>", name, "</figcaption>");
    add_text(page, "<img alt='", name, "' src='data:image/png;base64,");
    g_string_append_printf(page, "%s'></figure>\n", encoded);
  }
}

static void add_setup(GString *page, const Simulation *s) {
  g_autoptr(GPtrArray) lines = summary_setup_lines(s);
  g_string_append(page, "<h2>Set-up</h2>\n<table>");
  for (guint i = 0; i < lines->len; i++)
    add_text(page, i % 2 ? "<td>" : "<tr><th>", lines->pdata[i], i % 2 ? "</td></tr>\n" : "</th>");
  g_string_append(page, "</table>\n");
  add_list(page, "<ul>", s->setup->reasons);
  g_autofree char *text = node_print(s->setup->c->root);
  add_text(page, "<details><summary>The case as run</summary><pre>", text, "</pre></details>\n");
  if (s->timing_table) add_text(page, "<h2>Timings</h2>\n<pre>", s->timing_table, "</pre>\n");
}

bool report_write(const Simulation *s, Error *error) {
  g_autoptr(GString) page = g_string_new(
      "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n");
  g_autofree char *name = g_path_get_basename(s->setup->c->root->file),
                  *path = g_build_filename(s->options.folder, "report.html", NULL);
  add_text(page, "<title>", name, " · Whorl</title>\n<style>");
  g_string_append(page, style);
  add_text(page, "</style>\n<h1>", name, "</h1>\n");
  g_string_append_printf(page,
                         "<p><b class=%s>%s</b> at t = %.6g s, after %" G_GINT64_FORMAT
                         " steps; this run took %.3g s, at %.0f MLUPS. Whorl " WHORL_VERSION ".</p>\n",
                         ending_names[s->ending], ending_names[s->ending], solver_time(s->solver),
                         solver_step(s->solver), s->loop_seconds, simulation_mlups(s));
  if (!error_ok(&s->failure)) add_text(page, "<p class=diverged>", s->failure.message, "</p>\n");
  add_list(page, "<h2>Warnings</h2>\n<ul class=warnings>", s->setup->warnings);
  add_setup(page, s);
  add_pictures(page, s);
  add_results(page, s);
  g_string_append(page, "</html>\n");
  return file_save(path, page->str, page->len, error);
}
