/* Computes each result's statistics from the history, and estimates how far a settling result has still to go. */
#include "analysis/permeability.h"
#include "analysis/series/cycles.h"

#define SWING_SHARE 5       /* a settled result may swing by this many times the tolerance */
#define LEAST_SWING 1e-3    /* a relative swing below this may be noise */
#define LEAST_RESIDUAL 1e-5 /* of its greatest value; rounding may leave that much */

/* Events add rows at uneven times. If there are any from the step `from` on, the mean is taken again by the trapezoidal
 * rule over all rows, and the extremes include them. */
static void add_events(Statistics *s, const Results *r, double from, size_t column) {
  const double end = results_row(r, r->row_count - 1)[COLUMN_STEP];
  if (!r->between->len || results_event_row(r, r->between->len - 1)[COLUMN_STEP] < from) return;
  double sum = 0, duration = 0;
  const double *before = NULL;
  for (size_t row = 0, event = 0; row < r->row_count;) {
    const double *now = results_next_row(r, &row, &event);
    if (before && before[COLUMN_STEP] + 1 >= from && !isnan(before[column]) && before[COLUMN_STEP] < end) {
      sum += (now[COLUMN_STEP] - before[COLUMN_STEP]) * (now[column] + before[column]) / 2;
      duration += now[COLUMN_STEP] - before[COLUMN_STEP];
      s->min = fmin(s->min, now[column]);
      s->max = fmax(s->max, now[column]);
    }
    before = now;
  }
  if (duration > 0) s->mean = sum / duration;
}

/* Returns the first row since the imposed values last changed, or else the last row. */
static size_t first_settling_row(const Results *r) {
  size_t row = r->row_count - 1;
  while (row > 0 && results_row(r, row - 1)[COLUMN_STEP] >= (double)r->last_change) row--;
  return row;
}

/* Estimates how far a result has still to go, from five evenly spaced rows in the last half of those from `first` on.
 * Returns 0 unless they are monotone and change by more than rounding error. */
static double remainder_of(const Results *r, size_t index, size_t first, double scale) {
  const size_t gap = (r->row_count - 1 - MIN(MAX(first, results_at(r, index)->first_row), r->row_count - 1)) / 8;
  const bool is_fine = r->solver->setup->numerics.variant.precision == PRECISION_FP64;
  double at[5];
  for (size_t k = 0; k < 5; k++) at[k] = results_row(r, r->row_count - 1 - (4 - k) * gap)[COLUMN_RESULTS + index];
  for (int k = 1; k < 5; k++)
    if (!((at[k] - at[k - 1]) * (at[4] - at[0]) > 0)) return 0;
  return fabs(at[4] - at[2]) < (is_fine ? 1e-13 : 1e-6) * scale ? 0 : fabs(statistics_remainder(at[0], at[2], at[4]));
}

/* Returns the range of a result over the rows from `first` on. */
static double swing_of(const Results *r, size_t index, size_t first) {
  double least = INFINITY, most = -INFINITY;
  for (size_t row = first; row < r->row_count; row++) {
    least = fmin(least, results_row(r, row)[COLUMN_RESULTS + index]);
    most = fmax(most, results_row(r, row)[COLUMN_RESULTS + index]);
  }
  return most - least;
}

/* A result that is not monotone has no estimate of its remainder, so its swing is tested too. */
bool results_have_settled(const Results *r, double share) {
  const size_t first = first_settling_row(r), rows = r->row_count - first;
  if (rows < SETTLING_ROWS) return false;
  g_autofree double *largest = g_new(double, r->results->len);
  for (guint i = 0; i < r->results->len; i++)
    largest[i] = fmax(fabs(results_row(r, r->row_count - 1)[COLUMN_RESULTS + i]),
                      fabs(results_row(r, first + rows / 2)[COLUMN_RESULTS + i]));
  for (guint i = 0; i < r->results->len; i++) {
    const double scale = results_scale(r, i, largest);
    const char *name = results_at(r, i)->name;
    if (results_at(r, i)->is_residual && fabs(results_row(r, r->row_count - 1)[COLUMN_RESULTS + i]) >
                                             fmax(share * scale, LEAST_RESIDUAL * swing_of(r, i, 0)))
      return false;
    /* The coefficients only repeat the forces. A result that swings by its whole scale is noise about zero. */
    const double swing = swing_of(r, i, first + 3 * rows / 4);
    if (results_at(r, i)->source > SOURCE_LINKS || results_at(r, i)->is_derived || g_str_has_suffix(name, ".cd") ||
        g_str_has_suffix(name, ".cl") || swing >= scale)
      continue;
    if (remainder_of(r, i, first, scale) > share * scale || swing > fmax(SWING_SHARE * share, LEAST_SWING) * scale)
      return false;
  }
  return true;
}

Statistics results_statistics(const Results *r, size_t index, bool steady) {
  const size_t column = COLUMN_RESULTS + index;
  const double from =
      (double)MAX(r->solver->setup->numerics.average_from, results_at(r, index)->source == SOURCE_LINKS);
  if (!r->row_count || results_at(r, index)->source == SOURCE_GEOMETRY)
    return (Statistics){r->row[column], r->row[column], r->row[column], r->row[column], 0, NAN};
  size_t first = r->row_count - 1;
  const double last = r->rows[first * r->width + column];
  if (results_at(r, index)->source == SOURCE_COUNT) return (Statistics){last, last, last, last, 0, NAN};
  while (!steady && first > results_at(r, index)->first_row && r->rows[(first - 1) * r->width + COLUMN_STEP] >= from)
    first--;
  const double *rows = r->rows + first * r->width;
  Statistics s = statistics_of(rows + COLUMN_TIME, rows + column, r->row_count - first, r->width);
  if (!steady) add_events(&s, r, from, column);
  const double between_cycles = cycle_change(r, index).mean;
  if (!steady && !isnan(between_cycles)) { /* the swing within a cycle is neither noise nor drift */
    s.error = fabs(between_cycles);
    s.drift = 0;
  }
  if (!steady) return s;
  const Setup *setup = r->solver->setup;
  const double window = case_measures_permeability(setup->c) ? PERMEABILITY_WINDOW * rows[COLUMN_STEP]
                                                             : setup->numerics.flow_through_time;
  /* The error of a steady value is the larger of its estimated remainder and its movement over the last `window`
   * steps. */
  s.error = REMAINDER_SAFETY * remainder_of(r, index, first_settling_row(r), fabs(last));
  for (size_t row = first;
       row > results_at(r, index)->first_row && rows[COLUMN_STEP] - r->rows[row * r->width + COLUMN_STEP] < window;
       row--)
    s.error = MAX(s.error, fabs(r->rows[(row - 1) * r->width + column] - s.last));
  return s;
}
