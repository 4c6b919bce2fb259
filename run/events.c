#include "run/events.h"

#include "case/formula_sampling.h"
#include "case/waveform.h"

/* Both are shares of a signal's range. A signal that departs from the straight line between two rows by more than
 * TRIGGER gets extra rows, until it departs by no more than TOLERANCE. */
#define TRIGGER 0.02
#define TOLERANCE 0.002
enum { PLACES = 6, RANGE_SAMPLES = 64, MOST_SAMPLES = 1 << 22 };

/* A formula at one point, or a waveform's table. */
typedef struct {
  Formula *formula;
  Vec point;
  Signal table;
  double least, most;
} Imposed;

struct Events {
  const Numerics *n;
  GArray *imposed;
  int64_t from, to;    /* the rows between which `steps` lie */
  GArray *steps;       /* int64_t, in order */
  double cycle;        /* in steps */
  int64_t last_change; /* -1 until it is asked for */
};

static Imposed *imposed_at(const Events *e, guint index) { return &g_array_index(e->imposed, Imposed, index); }

/* Returns the value that a row at this step sees: the mean of the two steps before it. */
static double value_at(const Events *e, const Imposed *imposed, int64_t step) {
  double mean = 0;
  for (int back = 0; back < 2; back++) {
    const double time = fmax((double)step - 0.5 - back, 0) * e->n->units.time_step;
    mean += 0.5 * (imposed->formula ? formula_value(imposed->formula, imposed->point, time)
                                    : signal_at(&imposed->table, time));
  }
  return mean;
}

static void widen(Imposed *imposed, double value) {
  imposed->least = fmin(imposed->least, value);
  imposed->most = fmax(imposed->most, value);
}

/* The range has a floor, so that rounding errors in a constant signal do not count as changes. */
static double range_of(const Imposed *imposed) {
  return fmax(imposed->most - imposed->least, 1e-6 * fabs(imposed->most));
}

/* Returns a copy of a signal, with its range sampled up to the step `horizon`. */
static Imposed with_range(const Events *e, guint index, double horizon) {
  Imposed imposed = *imposed_at(e, index);
  imposed.least = INFINITY;
  imposed.most = -INFINITY;
  for (int i = 0; i < RANGE_SAMPLES; i++)
    widen(&imposed, value_at(e, &imposed, (int64_t)(sampling_share(i) * horizon)));
  return imposed;
}

static void add_imposed(Events *e, Imposed imposed) { g_array_append_val(e->imposed, imposed); }

/* Returns a point at which to sample a formula. A boundary's formula is sampled on that boundary. */
static Vec place_for(const Case *c, const Expression *expression, int place) {
  Vec point = sampling_point(c, place);
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    const Node *node = expression->node;
    while (node && node != b->is.node) node = node->parent;
    if (!node) continue;
    if (!b->faces) return b->near;
    const int face = __builtin_ctz(b->faces);
    point.at[face / 2] = c->domain.origin.at[face / 2] + face % 2 * c->domain.size.at[face / 2];
  }
  return point;
}

Events *events_create(const Setup *setup) {
  const Case *c = setup->c;
  Events *e = g_new(Events, 1);
  *e = (Events){&setup->numerics, g_array_new(false, false, sizeof(Imposed)),
                .steps = g_array_new(false, false, sizeof(int64_t)), .last_change = -1};
  e->cycle = c->period / e->n->units.time_step;
  g_autoptr(GPtrArray) formulas = sampling_changing_formulas(c);
  for (guint i = 0; i < formulas->len; i++) {
    const Expression *expression = formulas->pdata[i];
    for (int place = 0; place < (expression->uses & USES_SPACE ? PLACES : 1); place++)
      add_imposed(e, (Imposed){formula_create(expression), place_for(c, expression, place)});
  }
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->waveform.file) add_imposed(e, (Imposed){.table = signal_create(case_boundary(c, i))});
  return e;
}

void events_free(Events *e) {
  if (!e) return;
  for (guint i = 0; i < e->imposed->len; i++) {
    formula_free(imposed_at(e, i)->formula);
    signal_free(&imposed_at(e, i)->table);
  }
  g_array_unref(e->imposed);
  g_array_unref(e->steps);
  g_free(e);
}

static bool departs_from_line(const double *values, int64_t first, int64_t last, double tolerance) {
  const double slope = (values[last] - values[first]) / (double)(last - first);
  for (int64_t i = first + 1; i < last; i++)
    if (fabs(values[i] - values[first] - slope * (double)(i - first)) > tolerance) return true;
  return false;
}

/* Marks the rows that are needed, by bisection. This also puts rows at growing intervals after a jump, while the flow
 * responds to it. */
static void bisect(const double *values, int64_t first, int64_t last, double tolerance, bool *needed) {
  if (!departs_from_line(values, first, last, tolerance)) return;
  const int64_t middle = (first + last) / 2;
  needed[middle] = true;
  bisect(values, first, middle, tolerance, needed);
  bisect(values, middle, last, tolerance, needed);
}

/* Plans the extra rows between the two regular rows around `step`. The plan does not depend on the end of the run,
 * which may move on resuming. */
static void plan(Events *e, int64_t step) {
  const double every = e->n->history_every;
  e->to = next_multiple(step, every);
  e->from = (int64_t)round((round((double)e->to / every) - 1) * every);
  g_array_set_size(e->steps, 0);
  const int64_t stride = 1 + (e->to - e->from) / MOST_SAMPLES, last = (e->to - e->from) / stride;
  if (last < 2) return;
  g_autofree double *values = g_new(double, last + 1);
  g_autofree bool *needed = g_new0(bool, last + 1);
  for (guint k = 0; k < e->imposed->len; k++) {
    Imposed imposed = with_range(e, k, fmax(8 * (double)e->to, fmax(2 * e->n->flow_through_time, e->cycle)));
    for (int64_t i = 0; i <= last; i++) {
      values[i] = value_at(e, &imposed, e->from + i * stride);
      widen(&imposed, values[i]);
    }
    if (departs_from_line(values, 0, last, TRIGGER * range_of(&imposed)))
      bisect(values, 0, last, TOLERANCE * range_of(&imposed), needed);
  }
  for (int64_t i = 1; i < last; i++)
    if (needed[i]) g_array_append_vals(e->steps, &(int64_t){e->from + i * stride}, 1);
}

int64_t events_next_step(Events *e, int64_t step) {
  if (!e->imposed->len || step >= e->n->steps) return INT64_MAX;
  if (step >= e->to) plan(e, MAX(step, 0));
  for (guint i = 0; i < e->steps->len; i++)
    if (g_array_index(e->steps, int64_t, i) > step) return g_array_index(e->steps, int64_t, i);
  return INT64_MAX;
}

/* Searches back from the end of the run, as far as the step `earliest`. A long run is searched again in finer steps. */
static int64_t last_change_of(const Events *e, guint index, double share, int64_t earliest) {
  const Imposed imposed = with_range(e, index, (double)e->n->steps);
  const double final = value_at(e, &imposed, e->n->steps), tolerance = share * range_of(&imposed);
  int64_t step = e->n->steps;
  for (int64_t stride = 2 + step / MOST_SAMPLES; stride > 0; stride /= 2)
    while (step - stride >= earliest && fabs(value_at(e, &imposed, step - stride) - final) <= tolerance) step -= stride;
  return step;
}

int64_t events_last_change(Events *e, double share) {
  if (e->last_change >= 0) return e->last_change;
  e->last_change = 0;
  for (guint k = 0; k < e->imposed->len; k++) e->last_change = last_change_of(e, k, share, e->last_change);
  return e->last_change;
}
