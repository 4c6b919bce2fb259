#include "case/probing.h"

#define MOST_CHANGE 0.06 /* of its range, within an interval: a sine then has 16 samples in a cycle */

Vec probing_point(const Case *c, int index) {
  Vec point = c->domain.origin;
  for (int a = 0; a < c->dimensions; a++)
    point.at[a] += fmod((index + 1) * sqrt(5.0 * a + 2), 1) * c->domain.size.at[a];
  return point;
}

/* The lags are shares of the interval, since a whole one may be a whole number of cycles. */
static bool changes_within(const Case *c, const Expression *expression, double interval, double end) {
  if (!(expression->uses & USES_T)) return false;
  g_autoptr(Formula) formula = formula_create(expression);
  for (int place = 0; place < (expression->uses & USES_SPACE ? PROBING_POINTS : 1); place++) {
    const Vec point = probing_point(c, place);
    double change = 0, least = INFINITY, most = -INFINITY;
    for (int i = 0; i < PROBING_POINTS; i++) {
      const double time = probing_share(i) * end, now = formula_value(formula, point, time),
                   later = formula_value(formula, point, time + interval * (i + 0.5) / PROBING_POINTS);
      change += fabs(later - now) / PROBING_POINTS;
      least = fmin(least, fmin(now, later));
      most = fmax(most, fmax(now, later));
    }
    if (change > MOST_CHANGE * (most - least) + 1e-12 * fabs(most)) return true;
  }
  return false;
}

static bool exchange_changes_within(const Case *c, const Exchange *exchange, double interval, double end) {
  for (int k = 0; k < MAX_ADVECTED; k++)
    if (changes_within(c, &exchange->fixed.of[k], interval, end) ||
        changes_within(c, &exchange->flux.of[k], interval, end))
      return true;
  return false;
}

static bool anything_changes_within(const Case *c, double interval, double end) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    const Expression *imposed[] = {b->velocity,  b->velocity + 1, b->velocity + 2,
                                   &b->pressure, &b->flow_rate,   &b->waveform.formula};
    for (size_t k = 0; k < G_N_ELEMENTS(imposed); k++)
      if (changes_within(c, imposed[k], interval, end)) return true;
    if (exchange_changes_within(c, &b->exchange, interval, end)) return true;
  }
  for (guint i = 0; i < c->bodies->len + c->sources->len; i++)
    if (exchange_changes_within(c, &case_body_or_source(c, i)->exchange, interval, end)) return true;
  return false;
}

double probing_divisor(const Case *c, double interval, double shortest, double end) {
  double divisor = 1;
  while (interval / divisor >= 2 * shortest && anything_changes_within(c, interval / divisor, end)) divisor *= 2;
  return divisor;
}
