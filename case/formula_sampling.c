#include "case/formula_sampling.h"

#define MOST_CHANGE 0.06 /* the mean change within an interval, over the range; it gives a sine 16 samples a cycle */

Vec sampling_point(const Case *c, int index) {
  Vec point = c->domain.origin;
  for (int a = 0; a < c->dimensions; a++)
    point.at[a] += fmod((index + 1) * sqrt(5.0 * a + 2), 1) * c->domain.size.at[a];
  return point;
}

static void add_if_changing(GPtrArray *list, const Expression *expressions, size_t count) {
  for (size_t k = 0; k < count; k++)
    if (expressions[k].uses & USES_T) g_ptr_array_add(list, (void *)&expressions[k]);
}

GPtrArray *sampling_changing_formulas(const Case *c) {
  GPtrArray *list = g_ptr_array_new();
  g_ptr_array_extend(list, c->needs.formulas, NULL, NULL);
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    add_if_changing(list, b->velocity, 3);
    add_if_changing(list, &b->pressure, 1);
    add_if_changing(list, &b->flow_rate, 1);
    add_if_changing(list, &b->waveform.formula, 1);
  }
  return list;
}

/* Returns whether a formula changes too much within `interval` to be sampled that seldom. It tries fractions of the
 * interval, because the whole interval may be a whole number of cycles, which would hide the change. */
static bool changes_within(const Case *c, const Expression *expression, double interval, double end) {
  g_autoptr(Formula) formula = formula_create(expression);
  for (int place = 0; place < (expression->uses & USES_SPACE ? SAMPLING_POINTS : 1); place++) {
    const Vec point = sampling_point(c, place);
    double change = 0, least = INFINITY, most = -INFINITY;
    for (int i = 0; i < SAMPLING_POINTS; i++) {
      const double time = sampling_share(i) * end, now = formula_value(formula, point, time),
                   later = formula_value(formula, point, time + interval * (i + 0.5) / SAMPLING_POINTS);
      change += fabs(later - now) / SAMPLING_POINTS;
      least = fmin(least, fmin(now, later));
      most = fmax(most, fmax(now, later));
    }
    if (change > MOST_CHANGE * (most - least) + 1e-12 * fabs(most)) return true;
  }
  return false;
}

double sampling_divisor(const Case *c, double interval, double shortest, double end) {
  g_autoptr(GPtrArray) formulas = sampling_changing_formulas(c);
  double divisor = 1;
  for (guint i = 0; i < formulas->len; i++)
    while (interval / divisor >= 2 * shortest && changes_within(c, formulas->pdata[i], interval / divisor, end))
      divisor *= 2;
  return divisor;
}
