#include "run/phases.h"

enum { PHASES = 72 };
#define LEAST_SWING 0.1 /* in cells of the finest level, or in degrees */

/* The rows of the averaging time. */
typedef struct {
  const Results *results;
  size_t first, count;
} Rows;

static double value_in(const Rows *rows, size_t row, int column) {
  return results_row(rows->results, rows->first + row)[column];
}

static int column_of(const Rows *rows, const Body *body, const char *what) {
  g_autofree char *name = g_strconcat(body->is.name, ".", what, NULL);
  return COLUMN_RESULTS + results_find(rows->results, name);
}

static Statistics statistics_in(const Rows *rows, int column) {
  const double *first = results_row(rows->results, rows->first);
  return statistics_of(first + COLUMN_TIME, first + column, rows->count, rows->results->width);
}

/* A cycle begins where the value rises through the middle of its swing, before the averaging time too. The last one is
 * taken to be as long as the one before it. Returns false if none is whole. */
static bool phases_of_swing(const Rows *rows, int column, double least, double *phases) {
  const Statistics swing = statistics_in(rows, column);
  const double middle = (swing.min + swing.max) / 2;
  double start = NAN, period = NAN;
  size_t next = 0;
  for (size_t row = 1; row < rows->results->row_count && swing.max - swing.min > least; row++) {
    const double *before = results_row(rows->results, row - 1), *after = results_row(rows->results, row);
    if (before[column] >= middle || after[column] < middle) continue;
    const double end = before[COLUMN_TIME] + (after[COLUMN_TIME] - before[COLUMN_TIME]) * (middle - before[column]) /
                                                 (after[column] - before[column]);
    period = end - start;
    for (; rows->first + next < row; next++) phases[next] = (value_in(rows, next, COLUMN_TIME) - start) / period;
    start = end;
  }
  for (; next < rows->count; next++) phases[next] = fmod((value_in(rows, next, COLUMN_TIME) - start) / period, 1);
  return value_in(rows, rows->count - 1, COLUMN_TIME) - value_in(rows, 0, COLUMN_TIME) > 0.9 * period;
}

/* Sets each row's phase as a share of the cycle, or to NaN before the first. A turn counts before a swing. */
static bool find_phases(const Rows *rows, const Body *body, double *phases) {
  const int angle = column_of(rows, body, "angle");
  const bool turns = fabs(value_in(rows, rows->count - 1, angle) - value_in(rows, 0, angle)) > 359;
  for (size_t row = 0; row < rows->count; row++) {
    const double turned = value_in(rows, row, angle) / 360;
    phases[row] = turns ? turned - floor(turned) : NAN;
  }
  if (turns) return true;
  int widest = 0;
  double width = 0;
  for (const char *const *axis = KEYS("x", "y", "z"); *axis; axis++) {
    const Statistics place = statistics_in(rows, column_of(rows, body, *axis));
    if (place.max - place.min < width) continue;
    width = place.max - place.min;
    widest = column_of(rows, body, *axis);
  }
  return phases_of_swing(rows, widest, LEAST_SWING * setup_finest(rows->results->solver->setup)->units.spacing,
                         phases) ||
         phases_of_swing(rows, angle, LEAST_SWING, phases);
}

/* The table's columns replace the history's time and step by the phase and the number of rows. */
static bool write_table(const Rows *rows, const double *phases, const char *folder, Error *error) {
  const size_t width = rows->results->width;
  g_autofree double *sums = g_new0(double, PHASES *width);
  for (size_t row = 0; row < rows->count; row++) {
    if (isnan(phases[row])) continue;
    const double nearest = round(PHASES * phases[row]);
    double *sum = sums + (size_t)nearest % PHASES * width;
    sum[COLUMN_TIME] += 360 * (phases[row] - (nearest == PHASES));
    sum[COLUMN_STEP]++;
    for (size_t k = COLUMN_RESULTS; k < width; k++) sum[k] += value_in(rows, row, (int)k);
  }
  Csv csv = csv_create(g_build_filename(folder, PHASES_FILE, NULL),
                       g_strconcat("phase,rows,", rows->results->csv.header + strlen("time,step,"), NULL));
  for (double *sum = sums; sum < sums + PHASES * width; sum += width) {
    if (sum[COLUMN_STEP] == 0) continue;
    for (size_t k = 0; k < width; k++) sum[k] /= k == COLUMN_STEP ? 1 : sum[COLUMN_STEP];
    csv_add_row(&csv, sum, (int)width, error);
  }
  csv_flush(&csv, error);
  csv_free(&csv);
  return error_ok(error);
}

bool phases_write(const Results *results, const char *folder, Error *error) {
  const Setup *setup = results->solver->setup;
  Rows rows = {results};
  while (rows.first < results->row_count &&
         results_row(results, rows.first)[COLUMN_STEP] < (double)MAX(setup->numerics.average_from, 1))
    rows.first++;
  rows.count = results->row_count - rows.first;
  g_autofree double *phases = g_new(double, rows.count + 1);
  for (guint i = 0; i < setup->c->moving_bodies->len && rows.count > 1; i++)
    if (find_phases(&rows, case_moving_body(setup->c, i), phases)) return write_table(&rows, phases, folder, error);
  return true;
}
