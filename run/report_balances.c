#include "run/report_balances.h"

#include "case/values.h"
#include "output/pictures/drag_profile.h"
#include "report/page.h"
#include "report/plot.h"

enum { MOST_ROWS = 60 };

static const char *unit_of(const Answer *answer, int result) {
  return results_at(&answer->simulation->results, (size_t)result)->unit;
}

static void add_result(GString *page, const Answer *answer, int result) {
  g_autofree char *text = text_with_error(answer->of[result].mean,
                                          answer_is_unsettled(answer, (guint)result) ? 0 : answer->of[result].error);
  page_text(page, "<td>", text, "</td>");
}

static void add_mean_or_last(GString *page, const Answer *answer, int result) {
  if (!answer_is_unsettled(answer, (guint)result)) return add_result(page, answer, result);
  g_string_append_printf(page, "<td>%.4g at the end</td>", answer->of[result].last);
}

/* Returns the names of the immersed bodies' parts: their solids, or else the bodies themselves. */
static GPtrArray *parts_of(const Setup *setup) {
  GPtrArray *parts = g_ptr_array_new();
  for (int i = 0; i < (int)setup->scene->surfaces->len; i++) {
    const Surface *surface = scene_surface(setup->scene, i);
    if (surface->body && body_is_immersed(setup->c, surface->body)) g_ptr_array_add(parts, surface->name);
  }
  return parts;
}

static int by_drag(const void *a, const void *b, void *answer) {
  const double one = fabs(((Answer *)answer)->of[*(const int *)a].mean),
               other = fabs(((Answer *)answer)->of[*(const int *)b].mean);
  return (one < other) - (one > other);
}

/* Returns the drag coefficient of all parts together. */
static double add_parts(GString *page, const Answer *answer, const GPtrArray *parts) {
  g_autoptr(GArray) drags = g_array_new(false, false, sizeof(int));
  double total = 0;
  for (guint i = 0; i < parts->len; i++) {
    const int cd = answer_result(answer, parts->pdata[i], "cd");
    g_array_append_val(drags, cd);
    total += answer->of[cd].mean;
  }
  if (parts->len < 2) return total;
  g_array_sort_with_data(drags, by_drag, (void *)answer);
  g_string_append(page,
                  "<div class=wide><table class=numbers><tr><th>part<th>cd<th>cl<th>share of the drag<th></tr>\n");
  for (guint i = 0; i < MIN(drags->len, MOST_ROWS); i++) {
    const int cd = g_array_index(drags, int, i);
    const char *name = results_at(&answer->simulation->results, (size_t)cd)->name;
    g_autofree char *part = g_strndup(name, strlen(name) - strlen(".cd"));
    const double share = total != 0 ? 100 * answer->of[cd].mean / total : 0;
    page_text(page, "<tr><td>", part, "</td>");
    add_result(page, answer, cd);
    add_result(page, answer, answer_result(answer, part, "cl"));
    g_string_append_printf(page, "<td>%.1f%%</td><td class=share><i style='width:%.1f%%'></i></td></tr>\n", share,
                           CLAMP(share, 0, 100));
  }
  g_string_append_printf(page, "<tr class=sum><td>all</td><td>%.4g</td></tr></table></div>\n", total);
  return total;
}

static void add_profile(GString *page, const DragProfile *profile, const Case *c, double total) {
  const char *station = "position along the drag (m)";
  for (int a = 0; a < 3; a++)
    if (c->reference.drag.at[a] == 1) station = KEYS("x (m)", "y (m)", "z (m)")[a];
  g_auto(Plot) plot = plot_create(station, "cd of all that lies ahead");
  GArray *whole = plot_add_curve(&plot, "all"), *pressure = plot_add_curve(&plot, "by pressure"),
         *friction = plot_add_curve(&plot, "by friction");
  for (int i = 0; i < DRAG_STATIONS; i++) {
    const double x = profile->station[i];
    g_array_append_vals(whole, &(PlotPoint){x, profile->by_pressure[i] + profile->by_friction[i]}, 1);
    g_array_append_vals(pressure, &(PlotPoint){x, profile->by_pressure[i]}, 1);
    g_array_append_vals(friction, &(PlotPoint){x, profile->by_friction[i]}, 1);
  }
  g_string_append(page, "<div class=plots>");
  plot_draw(&plot, page);
  g_string_append_printf(page,
                         "</div><p class=note>The curves sum the mean loads on the surface, and end at %.3g. Those "
                         "converge more slowly than the force itself, which gives %.3g.</p>\n",
                         g_array_index(whole, PlotPoint, DRAG_STATIONS - 1).y, total);
}

void report_add_drag(GString *page, const Answer *answer, const Output *view) {
  const Setup *setup = answer->simulation->setup;
  g_autoptr(GPtrArray) parts = parts_of(setup);
  if (!parts->len || (case_is_closed(setup->c) && !setup->c->domain.periodic)) return;
  if (setup->c->needs.phase && !case_has_coefficients(setup->c)) return;
  DragProfile profile;
  const bool has_profile = view && drag_profile_find(&profile, view);
  if (parts->len < 2 && !has_profile) return;
  g_string_append(page, "<h2>Drag</h2>\n");
  const double total = add_parts(page, answer, parts);
  if (has_profile) add_profile(page, &profile, setup->c, total);
}

/* What enters and leaves the fluid. */
typedef struct {
  double sum, entering;
} Balance;

static void add_term(Balance *balance, double value) {
  balance->sum += value;
  balance->entering += fmax(value, 0);
}

static double throughput(Balance balance) { return fmax(balance.entering, balance.entering - balance.sum); }

static void end_table(GString *page, Balance balance) {
  g_string_append_printf(page, "<tr class=sum><td>sum</td><td>%.2g</td></tr></table></div>\n", balance.sum);
}

static void end_balance(GString *page, Balance balance) {
  end_table(page, balance);
  const double through = throughput(balance);
  if (through > 0)
    g_string_append_printf(page, "<p>What enters and what leaves differ by %.*g%%.</p>\n",
                           fabs(balance.sum) > 0.99 * through ? 3 : 2, 100 * fabs(balance.sum) / through);
}

/* Integrates a flow rate over the run by the trapezoidal rule. The row of step 0 has no rate, so it takes the next. */
static double volume_through(const Results *r, int flow) {
  const size_t column = COLUMN_RESULTS + (size_t)flow;
  double volume = 0;
  const double *before = NULL;
  for (size_t row = 0, event = 0; row < r->row_count;) {
    const double *now = results_next_row(r, &row, &event);
    if (before)
      volume += (now[COLUMN_TIME] - before[COLUMN_TIME]) *
                (now[column] + (before[COLUMN_STEP] > 0 ? before : now)[column]) / 2;
    before = now;
  }
  return volume;
}

/* A case with a phase is seldom steady, so its balance is of volumes over the whole run. A liquid stores what it does
 * not pass on. Two fluids always fill the domain, and the openings count them together. */
static void add_volume_balance(GString *page, const Answer *answer) {
  const Case *c = answer->simulation->setup->c;
  const Results *r = &answer->simulation->results;
  const int volume = answer_result(answer, c->needs.phase, "volume");
  if (volume < 0) return;
  Balance balance = {0};
  int rows = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const char *name = case_boundary(c, i)->is.name;
    if (!boundary_is_open(case_boundary(c, i))) continue;
    const int flow = answer_result(answer, name, "flow_rate");
    if (!rows++)
      g_string_append_printf(
          page,
          "<h2>Flow and pressure</h2>\n<div class=wide><table class=numbers><tr><th>opening<th>volume "
          "in, over the run (%s)<th>flow in (%s)<th>pressure (Pa)</tr>\n",
          unit_of(answer, volume), unit_of(answer, flow));
    const double entered = volume_through(r, flow);
    page_text(page, "<tr><td>", name, "</td>");
    page_number(page, entered, 5);
    add_mean_or_last(page, answer, flow);
    add_mean_or_last(page, answer, answer_result(answer, name, "p"));
    g_string_append(page, "</tr>\n");
    add_term(&balance, entered);
  }
  if (!rows) return;
  const double first = results_row(r, 0)[COLUMN_RESULTS + volume], last = answer->of[volume].last;
  const bool stores = case_has_free_surface(c);
  if (stores) {
    g_string_append(page, "<tr><td>fall of the liquid's volume</td>");
    page_number(page, first - last, 5);
    g_string_append(page, "</tr>\n");
    add_term(&balance, first - last);
  }
  end_table(page, balance);
  /* Where little passes the openings, the sum is compared with what the domain holds. */
  const double handled = fmax(throughput(balance), fmax(first, last));
  g_string_append_printf(page, "<p>%s went from %.5g to %.5g %s.",
                         stores ? "The liquid's volume"
                                : "The openings count both fluids together. The second fluid's volume",
                         first, last, unit_of(answer, volume));
  if (handled > 0)
    g_string_append_printf(page, " The balance closes to %.3f%% of %s.", 100 * fabs(balance.sum) / handled,
                           handled > throughput(balance) ? "that volume" : "what has passed");
  g_string_append(page, "</p>\n");
}

static void add_flow_balance(GString *page, const Answer *answer) {
  const Case *c = answer->simulation->setup->c;
  Balance balance = {0};
  int rows = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const char *name = case_boundary(c, i)->is.name;
    if (!boundary_is_open(case_boundary(c, i))) continue;
    const int flow = answer_result(answer, name, "flow_rate");
    if (!rows++)
      g_string_append_printf(page,
                             "<h2>Flow and pressure</h2>\n<div class=wide><table class=numbers><tr><th>opening<th>flow "
                             "in (%s)<th>pressure (Pa)</tr>\n",
                             unit_of(answer, flow));
    page_text(page, "<tr><td>", name, "</td>");
    add_result(page, answer, flow);
    add_result(page, answer, answer_result(answer, name, "p"));
    g_string_append(page, "</tr>\n");
    add_term(&balance, answer->of[flow].mean);
  }
  if (rows) end_balance(page, balance);
}

void report_add_mass_balance(GString *page, const Answer *answer) {
  (answer->simulation->setup->c->needs.phase ? add_volume_balance : add_flow_balance)(page, answer);
  const int drop = answer_result(answer, "flow", "pressure_drop");
  if (drop < 0 || answer_is_unsettled(answer, (guint)drop) || answer->of[drop].error > fabs(answer->of[drop].mean))
    return;
  g_autofree char *text = text_with_error(answer->of[drop].mean, answer->of[drop].error);
  page_text(page, "<p>The pressure drop from the inlet to the outlet is ", text, " Pa.</p>\n");
}

static void add_sources(GString *page, const Case *c, Balance *balance) {
  const Node *sources = node_find(c->root, "sources");
  for (guint i = 0; sources && i < node_length(sources); i++) {
    const Node *heat = node_find(node_child(sources, i), "heat");
    double power;
    if (!heat) continue;
    const bool is_constant = value_read_number(c, heat, &power, &(Error){0});
    page_text(page, "<tr><td>", node_child(sources, i)->name,
              is_constant ? "</td>" : "</td><td>varies; not in the sum</td>");
    if (is_constant) page_number(page, power, 5);
    if (is_constant) add_term(balance, power);
    g_string_append(page, "</tr>\n");
  }
}

void report_add_heat_balance(GString *page, const Answer *answer) {
  const Setup *setup = answer->simulation->setup;
  const int mean = answer_result(answer, "flow", "T");
  if (mean < 0) return;
  g_autoptr(GString) rows = g_string_new("");
  Balance balance = {0};
  const guint surfaces = setup->scene->surfaces->len;
  bool radiates = false;
  for (guint i = 1; i < surfaces + setup->c->moving_bodies->len; i++) {
    const char *name =
        i < surfaces ? scene_surface(setup->scene, (int)i)->name : case_moving_body(setup->c, i - surfaces)->is.name;
    const int flow = answer_result(answer, name, "heat_flow"), radiated = answer_result(answer, name, "radiated_heat");
    if (flow < 0 || !(answer->is_telling[flow] || (radiated >= 0 && answer->is_telling[radiated]))) continue;
    radiates |= radiated >= 0;
    page_text(rows, "<tr><td>", name, "</td>");
    add_result(rows, answer, flow);
    add_result(rows, answer, answer_result(answer, name, "T"));
    if (radiated >= 0) add_result(rows, answer, radiated);
    g_string_append(rows, "</tr>\n");
    add_term(&balance, answer->of[flow].mean + (radiated >= 0 ? answer->of[radiated].mean : 0));
  }
  add_sources(rows, setup->c, &balance);
  if (!rows->len) return;
  const char *unit = setup->c->dimensions == 2 ? "W/m" : "W";
  g_string_append_printf(page,
                         "<h2>Heat</h2>\n<div class=wide><table class=numbers><tr><th>from<th>heat into the fluid "
                         "(%s)<th>temperature (K)",
                         unit);
  if (radiates) g_string_append_printf(page, "<th>radiated (%s)", unit);
  g_string_append_printf(page, "</tr>\n%s", rows->str);
  end_balance(page, balance);
  if (radiates) g_string_append(page, "<p class=note>The sum includes what is radiated.</p>\n");
  g_string_append(page, "<p class=note>While the fluid is still warming or cooling, it stores the difference.</p>\n");
}
