#include "run/report.h"

#include "analysis/series/cycles.h"
#include "base/lines.h"
#include "io/animation.h"
#include "output/pictures/picture_output.h"
#include "report/page.h"
#include "report/plot.h"
#include "report/view.h"
#include "run/frozen_flow.h"
#include "run/report_balances.h"
#include "run/summary.h"

enum { HEADLINE_POINTS = 2000, OTHER_POINTS = 500, MOST_PLOTS = 40, MOST_PICTURE_BYTES = 3000000 };
#define DOUBTFUL_ERROR 0.05
#define ROUNDING 1e-8

static const Result *result_of(const Answer *answer, guint index) {
  return results_at(&answer->simulation->results, index);
}
static guint headline(const Answer *answer, guint place) { return g_array_index(answer->headlines, guint, place); }

static double averaging_start(const Simulation *s) {
  return (double)s->setup->numerics.average_from * s->setup->numerics.units.time_step;
}

static void add_status(GString *page, const Simulation *s, bool goes_on) {
  const char *status = goes_on ? "running" : ending_names[s->ending];
  g_string_append_printf(page, "<p><b class=%s>%s</b> at t = %.6g s", status, status, solver_time(s->solver));
  if (goes_on) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *clock = g_date_time_format(now, "%F %T");
    g_string_append_printf(page, ", %.0f%% of the way, as of %s",
                           100 * (double)solver_step(s->solver) / (double)s->setup->numerics.steps, clock);
  }
  g_string_append_printf(page, ". Re %.4g, on %.0f fluid cells.</p>\n", s->setup->numerics.reynolds,
                         setup_cell_counts(s->setup).fluid_cells);
  if (!error_ok(&s->failure)) page_text(page, "<p class=diverged>", s->failure.message, "</p>\n");
}

static void add_answer(GString *page, const Answer *answer) {
  const Simulation *s = answer->simulation;
  if (!answer->headlines->len || s->ending == END_DIVERGED) return;
  g_string_append(page, "<div class=answer>");
  guint unsettled = 0;
  for (guint i = 0; i < answer->headlines->len; i++) {
    const Result *result = result_of(answer, headline(answer, i));
    const Statistics *of = &answer->of[headline(answer, i)];
    const bool is_unsettled = answer_is_unsettled(answer, headline(answer, i));
    unsettled += is_unsettled;
    g_autofree char *words = result_in_words(result->name),
                    *value = is_unsettled ? g_strdup_printf("%.4g", of->last) : text_with_error(of->mean, of->error);
    page_text(page, "<div>", words, "<b>");
    page_text(page, "", value, " ");
    page_text(page, "", result->unit, "</b>");
    page_text(page, "<span class=note>", result->name, "");
    if (is_unsettled) {
      const Extremes all = answer_extremes(answer, headline(answer, i));
      g_string_append_printf(page, ", not settled: the last value, of a run between %.4g and %.4g", all.least,
                             all.most);
      if (isfinite(of->frequency)) g_string_append_printf(page, ", swinging at %.4g Hz", of->frequency);
    } else if (isfinite(of->frequency))
      g_string_append_printf(page, ", swinging from %.4g to %.4g at %.4g Hz", of->min, of->max, of->frequency);
    g_string_append(page, "</span></div>\n");
  }
  if (unsettled == answer->headlines->len) {
    g_string_append(page, "</div>\n<p class=note><code>whorl converge</code> estimates the error of the grid.</p>\n");
    return;
  }
  if (s->ending == END_STEADY)
    g_string_append(page,
                    "</div>\n<p class=note>The flow is steady, and each error estimates the change still to come.");
  else if (solver_time(s->solver) > averaging_start(s))
    g_string_append_printf(page, "</div>\n<p class=note>%s are means from t = %.4g s on, with their 95%% intervals.",
                           unsettled ? "Those that have settled" : "These", averaging_start(s));
  else
    g_string_append(page, "</div>\n<p class=note>These are the latest values.");
  g_string_append(page, s->grid_error > 0
                            ? " The errors include that of narrow gaps and pores, but leave out the rest of"
                            : " The errors leave out");
  g_string_append_printf(page, " that of the grid%s, which <code>whorl converge</code> estimates.</p>\n",
                         s->setup->numerics.turbulence ? " and of the turbulence model" : "");
}

static void add_doubts(GString *page, const Answer *answer, bool goes_on) {
  const Simulation *s = answer->simulation;
  g_autoptr(GPtrArray) doubts = lines_create();
  if (s->ending == END_STOPPED && !goes_on)
    add_line(doubts, "the run was stopped before its end; add --resume to go on");
  if (s->ending == END_STOPPED && solver_time(s->solver) <= averaging_start(s))
    add_line(doubts, "the averaging begins at t = %.4g s, so there are no means yet", averaging_start(s));
  for (guint i = 0; i < answer->headlines->len && s->ending != END_DIVERGED; i++) {
    const Statistics *of = &answer->of[headline(answer, i)];
    const char *name = result_of(answer, headline(answer, i))->name;
    /* Waves and floating bodies swing about a mean that may well be 0. */
    if (answer_is_unsettled(answer, headline(answer, i)) || (s->setup->c->needs.phase && isfinite(of->frequency)))
      continue;
    if (of->error > DOUBTFUL_ERROR * fabs(of->mean) && (i == 0 || !result_is_component(name)))
      add_line(doubts, "%s is uncertain by %.2g, against a mean of %.3g", name, of->error, of->mean);
  }
  for (guint i = 0; i < s->setup->warnings->len; i++) add_line(doubts, "%s", (char *)s->setup->warnings->pdata[i]);
  page_list(page, "<ul class=doubts>", doubts);
  g_autofree char *cycle = s->results.row_count ? summary_cycle_text(s) : NULL;
  if (cycle) page_text(page, "<p>", cycle, "</p>\n");
}

/* Returns an output's animation if it is short enough, or else its last picture. Sets the type of the image. During the
 * run nothing is encoded, since the steps would wait. */
static GBytes *image_of(const LastPicture *last, const char *folder, size_t room, bool goes_on, const char **type) {
  g_autofree char *film = g_strdup_printf("%s/%s.webp", folder, last->spec->is.name);
  g_autoptr(GMappedFile) file = last->frames > 1 && !goes_on ? g_mapped_file_new(film, false, NULL) : NULL;
  *type = "webp";
  if (file && g_mapped_file_get_length(file) < room / 2) return g_mapped_file_get_bytes(file);
  if (last->spec->type == OUTPUT_PICTURE && !goes_on) return webp_of_pictures(&(GPtrArray){(void *[]){last->path}, 1});
  *type = "png";
  g_autoptr(GMappedFile) still = g_mapped_file_new(last->path, false, NULL);
  return still ? g_mapped_file_get_bytes(still) : NULL;
}

/* The plane of final.png may miss the bodies that the view shows. */
static void add_pictures(GString *page, const Simulation *s, bool goes_on, bool in_3d, size_t *room) {
  const bool skips_final = s->setup->c->dimensions == 3 && case_first_inlet(s->setup->c) && s->setup->c->bodies->len;
  g_autoptr(GArray) pictures = outputs_pictures(s->outputs);
  for (guint i = 0; i < pictures->len; i++) {
    const LastPicture *last = &g_array_index(pictures, LastPicture, i);
    g_autofree char *path = last->path;
    if ((last->spec->type == OUTPUT_PICTURE) != in_3d || (skips_final && !last->spec->is.node)) continue;
    const char *type;
    g_autoptr(GBytes) image = image_of(last, s->options.folder, *room, goes_on, &type);
    if (!image) continue;
    if (g_bytes_get_size(image) > *room) {
      g_autofree char *name = g_path_get_basename(path);
      page_text(page, "<p class=note>There is no room here for ", name, ".</p>\n");
      continue;
    }
    *room -= g_bytes_get_size(image);
    page_image(page, last->spec->is.name, type, g_bytes_get_data(image, NULL), g_bytes_get_size(image));
  }
}

/* Rows that share a point of the plot are drawn by their least and greatest, so that no swing is lost. */
static void add_rows(GArray *points, const Results *r, size_t column, size_t first, size_t most_points) {
  const size_t together = 1 + r->row_count / most_points * 2;
  for (size_t row = first; row < r->row_count; row += together) {
    size_t least = row, most = row;
    for (size_t other = row; other < MIN(row + together, r->row_count); other++) {
      if (results_row(r, other)[column] < results_row(r, least)[column]) least = other;
      if (results_row(r, other)[column] > results_row(r, most)[column]) most = other;
    }
    const double *ends[] = {results_row(r, MIN(least, most)), results_row(r, MAX(least, most))};
    for (int end = 0; end <= (least != most); end++)
      g_array_append_vals(points, &(PlotPoint){ends[end][COLUMN_TIME], ends[end][column]}, 1);
  }
}

static bool add_history(GString *page, const Answer *answer, guint index, size_t most_points) {
  const Simulation *s = answer->simulation;
  const Result *result = result_of(answer, index);
  const Results *r = &s->results;
  const size_t first = MAX(result->first_row, result->source == SOURCE_LINKS);
  bool changes = false;
  for (size_t row = first + 1; row < r->row_count; row++) {
    const double start = results_row(r, first)[COLUMN_RESULTS + index];
    changes |= fabs(results_row(r, row)[COLUMN_RESULTS + index] - start) > ROUNDING * fabs(start);
  }
  if (!changes) return false;
  g_autofree char *label = g_strdup_printf(*result->unit ? "%s (%s)" : "%s", result->name, result->unit);
  g_auto(Plot) plot = plot_create("time (s)", label);
  add_rows(plot_add_curve(&plot, NULL), r, COLUMN_RESULTS + index, first, most_points);
  /* The jolt of a sudden start would flatten the rest. */
  if (result->source == SOURCE_LINKS) plot.fitted_from = results_row(r, r->row_count / 10)[COLUMN_TIME];
  if (s->ending != END_STEADY) plot.shaded_from = averaging_start(s);
  return plot_draw(&plot, page);
}

static void add_histories(GString *page, const Answer *answer) {
  const Results *r = &answer->simulation->results;
  if (r->row_count < 3) return;
  g_autofree bool *is_plotted = g_new0(bool, r->results->len);
  g_string_append_printf(page,
                         "<h2>History</h2>\n<p class=note>%sDrag across a plot to zoom, and double-click to see "
                         "all.</p>\n<div class=plots>",
                         answer->simulation->ending == END_STEADY ? "" : "The means cover the shaded time. ");
  for (guint i = 0; i < answer->headlines->len; i++)
    is_plotted[headline(answer, i)] = add_history(page, answer, headline(answer, i), HEADLINE_POINTS);
  g_string_append(page,
                  "</div>\n<details><summary>More histories; history.csv has them all</summary><div class=plots>");
  for (guint i = 0, plots = 0; i < r->results->len && plots < MOST_PLOTS; i++)
    if (answer->is_telling[i] && !is_plotted[i]) plots += add_history(page, answer, i, OTHER_POINTS);
  g_string_append(page, "</div></details>\n");
}

static void add_table(GString *page, const Answer *answer) {
  const Simulation *s = answer->simulation;
  const bool by_cycles = s->setup->c->period > 0;
  g_string_append_printf(
      page,
      "<h2>Results</h2>\n<details><summary>All that are more than noise; summary.json has the rest</summary>"
      "<div class=wide><table class=numbers><tr><th>result<th>unit<th>mean<th>± "
      "95%%<th>min<th>max<th>last<th>frequency (Hz)%s</tr>\n",
      by_cycles ? "<th>change in a cycle" : "");
  for (guint i = 0; i < s->results.results->len; i++) {
    if (!answer->is_telling[i]) continue;
    const Statistics *of = &answer->of[i];
    const bool has_mean = !answer_is_unsettled(answer, i);
    const double numbers[] = {
        has_mean ? of->mean : NAN, has_mean ? of->error : NAN, of->min, of->max, of->last, of->frequency};
    page_text(page, "<tr><td>", result_of(answer, i)->name, "</td>");
    page_text(page, "<td>", result_of(answer, i)->unit, "</td>");
    for (size_t k = 0; k < G_N_ELEMENTS(numbers); k++) page_number(page, numbers[k], k == 1 ? 2 : 6);
    if (by_cycles) page_number(page, cycle_change(&s->results, i).greatest, 2);
    g_string_append(page, "</tr>\n");
  }
  g_string_append(page, "</table></div></details>\n");
}

static void add_setup(GString *page, const Simulation *s) {
  g_autoptr(GPtrArray) lines = summary_setup_lines(s);
  g_string_append(page, "<h2>Set-up</h2>\n<table>");
  for (guint i = 0; i < lines->len; i++)
    page_text(page, i % 2 ? "<td>" : "<tr><th>", lines->pdata[i], i % 2 ? "</td></tr>\n" : "</th>");
  g_string_append_printf(
      page, "<tr><th>run<td>%" G_GINT64_FORMAT " steps in %.3g s, at %.0f MLUPS, by Whorl " WHORL_VERSION "</table>\n",
      s->stepped, s->loop_seconds, simulation_mlups(s));
  g_autofree char *frozen = freezing_text(s->solver);
  if (frozen) page_text(page, "<p>", frozen, "</p>\n");
  g_string_append(page, "<details><summary>Why Whorl chose this</summary>");
  page_list(page, "<ul>", s->setup->reasons);
  g_autofree char *text = node_print(s->setup->c->root);
  page_text(page, "</details>\n<details><summary>The case as run</summary><pre>", text, "</pre></details>\n");
  if (s->timing_table)
    page_text(page, "<details><summary>Timings</summary><pre>", s->timing_table, "</pre></details>\n");
}

bool report_write(const Simulation *s, bool goes_on, Error *error) {
  g_autofree char *name = g_path_get_basename(s->setup->c->root->file);
  g_auto(Answer) answer = answer_find(s);
  GString *page = page_begin(name, goes_on);
  add_status(page, s, goes_on);
  add_answer(page, &answer);
  add_doubts(page, &answer, goes_on);
  /* During the run the figures are the writer's. */
  const bool has_figures = !goes_on && s->ending != END_DIVERGED;
  const Output *view = has_figures ? outputs_view(s->outputs, true) : NULL;
  size_t room = MOST_PICTURE_BYTES;
  add_pictures(page, s, goes_on, true, &room);
  if (view && s->setup->c->dimensions == 3) view_add(page, picture_figure(view));
  add_pictures(page, s, goes_on, false, &room);
  if (s->results.row_count && s->ending != END_DIVERGED) {
    report_add_drag(page, &answer, has_figures ? outputs_view(s->outputs, false) : NULL);
    report_add_mass_balance(page, &answer);
    report_add_heat_balance(page, &answer);
  }
  add_histories(page, &answer);
  if (s->results.row_count) add_table(page, &answer);
  add_setup(page, s);
  return page_save(page, s->options.folder, error);
}
