#include "models/heat/residence/residence.h"

#include "case/consistency.h"
#include "numerics/settling.h"
#include "setup/flow_balance.h"

#define DENSEST_GAS 100 /* kg/m³ */
#define GAS_SCHMIDT 0.7
#define STOKES_EINSTEIN 1e-12 /* N: a small molecule's diffusivity times the liquid's viscosity */
#define LEAST_RECOVERED 0.99

static const Species *marked_species(const Case *c) {
  for (guint i = 0; i < heat_settings(c)->species->len; i++)
    if (case_species(c, i)->residence_time) return case_species(c, i);
  return NULL;
}

/* Returns a value that a boundary, a body or a source gives to a species, or NULL. */
static const Node *imposed_on(const Case *c, guint index) {
  const HeatSettings *heat = heat_settings(c);
  const GPtrArray *lists[] = {heat->on_boundaries, heat->on_bodies};
  const Node *node = NULL;
  for (size_t l = 0; l < G_N_ELEMENTS(lists); l++)
    for (guint i = 0; i < lists[l]->len; i++) {
      const Exchange *exchange = lists[l]->pdata[i];
      node = node ?: exchange->fixed.of[1 + index].node ?: exchange->flux.of[1 + index].node;
    }
  for (guint i = 0; i < heat->sources->len; i++) node = node ?: case_source(c, i)->exchange.flux.of[1 + index].node;
  return node;
}

static bool check_species(Case *c, guint index, Error *error) {
  Species *species = heat_settings(c)->species->pdata[index];
  const Node *node = species->is.node;
  if (node_given(node, "release") && !species->residence_time)
    return node_fail(node, "release", error, "this is the start of a residence time; add residence_time = true");
  if (!node_given(node, "initial") && !species->age) {
    g_autofree char *path = g_strdup_printf("species.%s.initial", species->is.name);
    case_note_default(c, path, "0");
    species->initial.node = node_find(node, "initial");
  }
  if (!species->age && !species->residence_time)
    return species->diffusivity > 0 || node_fail(node, "diffusivity", error, "this is missing; add it, in m²/s");
  if (!(species->diffusivity > 0))
    species->diffusivity = c->fluid.density < DENSEST_GAS
                               ? c->fluid.kinematic_viscosity / GAS_SCHMIDT
                               : STOKES_EINSTEIN / (c->fluid.density * c->fluid.kinematic_viscosity);
  if (species->age && species->residence_time)
    return node_fail(node, "age", error, "a species is an age or a residence time; make two species");
  if (case_is_closed(c) && (species->residence_time || c->time.steady > 0))
    return node_fail(node, species->age ? "age" : "residence_time", error,
                     "no fluid enters or leaves, so it stays for ever; add an inlet and an outlet");
  if (species->age) return true;
  if (species != marked_species(c))
    return node_fail(node, "residence_time", error, "`%s` gives the curve already; remove this",
                     marked_species(c)->is.name);
  const Node *imposed = node_given(node, "initial") ? node_find(node, "initial") : imposed_on(c, index);
  return !imposed || node_fail(imposed, NULL, error, "Whorl sets the values of a residence time itself; remove this");
}

bool residence_check(Case *c, Error *error) {
  for (guint i = 0; i < MIN(heat_settings(c)->species->len, MAX_SPECIES); i++)
    if (!check_species(c, i, error)) return false;
  return true;
}

bool residence_choose(Case *c, Species *species, const Numerics *n, GPtrArray *reasons, Error *error) {
  const double ramp = n->ramp_steps * n->units.time_step;
  if (!node_given(species->is.node, "release")) species->release = settling_developed_time(n, c);
  if (species->release < ramp)
    return node_fail(species->is.node, "release", error, "the flow is still starting until %.4g s; give a later time",
                     ramp);
  /* The inflow of a step is that at its middle, and the boundaries look one step ahead. */
  g_snprintf(species->step_text, sizeof species->step_text, "t>=%.17g", species->release + n->units.time_step);
  species->step = (Expression){species->step_text, 0, USES_T, c->constants, species->is.node};
  c->needs.last_start = fmax(c->needs.last_start, species->release);
  add_line(reasons, "%s: it marks the inflow from t = %.6g s on", species->is.name, species->release);
  return !node_given(c->root, "time.end") || node_given(c->root, "time.steps") || species->release < c->time.end ||
         node_fail(species->is.node, "residence_time", error,
                   "the inflow is marked from %.4g s on, when the run is over; raise time.end, or give `release`",
                   species->release);
}

/* In a well-mixed room that is the final value, so the run need not wait for the air to age. */
void residence_plan(Setup *setup) {
  AdvectedSet *set = &heat_settings(setup->c)->advected;
  for (Advected *q = set->of; q < set->of + set->count; q++) {
    if (!q->is_age || q->initial.node) continue;
    const double flow = balance_throughflow(setup);
    q->initial.value = flow > 0 ? setup_cell_counts(setup).fluid_volume / flow * setup->numerics.units.time_step : 0;
  }
}

static void put(ResultWriter *writer, const Advected *q, const char *suffix, const char *unit, ResultSource source,
                double value) {
  g_autofree char *what = g_strconcat(q->name, suffix, NULL);
  result_put(writer, what, unit, source, value);
}

enum { RECOVERED, MEAN, DEVIATION };

/* With the share F that has come out, the mean is the integral of 1 - F, and the mean square that of 2 t (1 - F). Both
 * go on from the last row of the history, with F straight in between. */
static void put_residence_time(ResultWriter *writer, const Advected *q, double release, double recovered) {
  const Results *r = writer->results;
  double mean = 0, square = 0;
  if (result_writer_measures(writer) && r->row_count) {
    const double *row = results_row(r, r->row_count - 1), *before = row + writer->column;
    const double from = fmax(row[COLUMN_TIME] - release, 0), to = fmax(solver_time(r->solver) - release, 0);
    const double left = 1 - before[RECOVERED], right = 1 - recovered;
    mean = before[MEAN] + (to - from) * (left + right) / 2;
    square = pow(before[MEAN], 2) + pow(before[DEVIATION], 2) +
             (to - from) * (left * (2 * from + to) + right * (from + 2 * to)) / 3;
  }
  put(writer, q, "_recovered", "", SOURCE_COUNT, recovered);
  writer->is_headline = true;
  put(writer, q, "_residence_time", "s", SOURCE_COUNT, mean);
  put(writer, q, "_deviation", "s", SOURCE_COUNT, sqrt(fmax(square - mean * mean, 0)));
}

/* The air change effectiveness of ASHRAE 129 is 1 in a well-mixed room, and 2 in a plug flow. */
void residence_put(ResultWriter *writer, const Advected *q, double in_fluid, double in_outflow) {
  const Case *c = writer->results->solver->setup->c;
  const Species *species = advected_species(c, q);
  writer->prefix = "flow";
  if (species && species->residence_time) put_residence_time(writer, q, species->release, in_outflow);
  writer->is_headline = true;
  if (q->is_age && !case_is_closed(c))
    put(writer, q, "_effectiveness", "", SOURCE_STATE, in_fluid > 0 ? in_outflow / in_fluid : 0);
  writer->is_headline = false;
}

const char *residence_table_name(const Case *c) { return marked_species(c) ? RESIDENCE_FILE : NULL; }

bool residence_write_table(const Results *r, const char *path, Error *error) {
  const Species *species = marked_species(r->solver->setup->c);
  g_autofree char *name = g_strconcat("flow.", species->is.name, "_recovered", NULL);
  const size_t column = COLUMN_RESULTS + (size_t)results_find(r, name);
  Csv csv = csv_create(g_strdup(path), g_strdup("time,F,E"));
  double recovered = 0;
  for (size_t i = 1; i < r->row_count; i++) {
    const double *row = results_row(r, i), *before = row - r->width,
                 *after = i + 1 < r->row_count ? row + r->width : row;
    recovered = row[column];
    const double values[] = {row[COLUMN_TIME] - species->release, recovered,
                             (after[column] - before[column]) / (after[COLUMN_TIME] - before[COLUMN_TIME])};
    if (values[0] >= 0) csv_add_row(&csv, values, G_N_ELEMENTS(values), error);
  }
  csv_flush(&csv, error);
  csv_free(&csv);
  if (recovered < LEAST_RECOVERED)
    add_line(r->solver->setup->warnings,
             "the outflow holds only %.3g%% of %s, so its residence time is still too short; raise time.end, and add "
             "--resume",
             100 * recovered, species->is.name);
  return error_ok(error);
}
