#include "analysis/cycles.h"

static const double *row_at(const Results *r, size_t row) { return r->rows + row * r->width; }

/* The first row of the last cycle, or 0. */
static size_t last_cycle(const Results *r) {
  const double period = r->solver->setup->c->period, slack = r->solver->setup->numerics.units.time_step;
  if (period == 0 || r->row_count < 2 || row_at(r, r->row_count - 1)[COLUMN_TIME] < 2 * period - slack) return 0;
  size_t first = r->row_count - 1;
  while (row_at(r, first - 1)[COLUMN_TIME] > row_at(r, r->row_count - 1)[COLUMN_TIME] - period + slack) first--;
  return first;
}

CycleChange cycle_change(const Results *r, size_t index) {
  const size_t first = last_cycle(r), column = COLUMN_RESULTS + index;
  if (!first || results_at(r, index)->source == SOURCE_COUNT || results_at(r, index)->first_row)
    return (CycleChange){NAN, NAN};
  CycleChange change = {0, 0};
  for (size_t row = first, before = 1; row < r->row_count; row++) {
    const double time = row_at(r, row)[COLUMN_TIME] - r->solver->setup->c->period;
    while (row_at(r, before)[COLUMN_TIME] < time) before++;
    const double *low = row_at(r, before - 1), *high = row_at(r, before);
    const double then =
        low[column] + (high[column] - low[column]) * (time - low[COLUMN_TIME]) / (high[COLUMN_TIME] - low[COLUMN_TIME]);
    change.greatest = MAX(change.greatest, fabs(row_at(r, row)[column] - then));
    change.mean += (row_at(r, row)[column] - then) / (double)(r->row_count - first);
  }
  return change;
}

size_t cycle_worst(const Results *r, double *share) {
  const size_t count = r->results->len, first = last_cycle(r);
  size_t worst = count;
  *share = 0;
  g_autofree double *largest = g_new0(double, count);
  for (size_t i = 0; i < count * (first > 0); i++)
    for (size_t row = first; row < r->row_count; row++)
      largest[i] = fmax(largest[i], fabs(row_at(r, row)[COLUMN_RESULTS + i]));
  for (size_t i = 0; i < count * (first > 0); i++) {
    const double change = cycle_change(r, i).greatest / results_scale(r, i, largest);
    /* Nothing sets the scale of a moment that ought to be zero. */
    if (!(change >= *share) || g_str_has_prefix(results_at(r, i)->unit, "N m")) continue;
    *share = change;
    worst = i;
  }
  return worst;
}
