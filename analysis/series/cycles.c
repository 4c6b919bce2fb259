#include "analysis/series/cycles.h"

/* Returns the first row of the last cycle, or 0 if the history is shorter than two cycles. */
static size_t last_cycle(const Results *r) {
  const double period = r->solver->setup->c->period, slack = r->solver->setup->numerics.units.time_step;
  if (period == 0 || r->row_count < 2 || results_row(r, r->row_count - 1)[COLUMN_TIME] < 2 * period - slack) return 0;
  size_t first = r->row_count - 1;
  while (results_row(r, first - 1)[COLUMN_TIME] > results_row(r, r->row_count - 1)[COLUMN_TIME] - period + slack)
    first--;
  return first;
}

CycleChange cycle_change(const Results *r, size_t index) {
  const size_t first = last_cycle(r), column = COLUMN_RESULTS + index;
  if (!first || results_at(r, index)->source == SOURCE_COUNT || results_at(r, index)->first_row)
    return (CycleChange){NAN, NAN};
  CycleChange change = {0, 0};
  for (size_t row = first, before = 1; row < r->row_count; row++) {
    const double time = results_row(r, row)[COLUMN_TIME] - r->solver->setup->c->period;
    while (results_row(r, before)[COLUMN_TIME] < time) before++;
    const double *low = results_row(r, before - 1), *high = results_row(r, before);
    const double then =
        low[column] + (high[column] - low[column]) * (time - low[COLUMN_TIME]) / (high[COLUMN_TIME] - low[COLUMN_TIME]);
    change.greatest = MAX(change.greatest, fabs(results_row(r, row)[column] - then));
    change.mean += (results_row(r, row)[column] - then) / (double)(r->row_count - first);
  }
  return change;
}

size_t cycle_worst(const Results *r, double *share) {
  const size_t count = r->results->len, first = last_cycle(r);
  size_t worst = count;
  *share = 0;
  if (!first) return count;
  g_autofree double *largest = g_new0(double, count);
  for (size_t i = 0; i < count; i++)
    for (size_t row = first; row < r->row_count; row++)
      largest[i] = fmax(largest[i], fabs(results_row(r, row)[COLUMN_RESULTS + i]));
  for (size_t i = 0; i < count; i++) {
    const double change = cycle_change(r, i).greatest / results_scale(r, i, largest);
    /* Moments are skipped, since one that ought to be zero has no scale to be compared with. */
    if (!(change >= *share) || g_str_has_prefix(results_at(r, i)->unit, "N m")) continue;
    *share = change;
    worst = i;
  }
  return worst;
}
