#include "case/waveform.h"

#include "case/formula_sampling.h"
#include "io/columns.h"

enum { MOST_KNOTS = 100000 };

Signal signal_create(const Boundary *b) {
  if (!b) return (Signal){0};
  return (Signal){&b->waveform, b->waveform.formula.node ? formula_create(&b->waveform.formula) : NULL,
                  b->has_flow_rate ? formula_create(&b->flow_rate) : NULL};
}

void signal_free(Signal *signal) {
  formula_free(signal->formula);
  formula_free(signal->flow_rate);
}

/* Interpolates the table linearly. After the last knot, it interpolates towards the first knot of the next cycle. */
static double interpolate(const Waveform *waveform, double time) {
  const double(*knots)[2] = (const double(*)[2])(void *)waveform->knots->data;
  const guint count = waveform->knots->len / 2;
  time -= waveform->period * floor((time - knots[0][0]) / waveform->period);
  guint low = 0, high = count;
  while (high - low > 1) {
    const guint middle = (low + high) / 2;
    if (knots[middle][0] <= time)
      low = middle;
    else
      high = middle;
  }
  const double *next = knots[(low + 1) % count], span = next[0] + (low + 1 == count) * waveform->period - knots[low][0];
  return knots[low][1] + (span > 0 ? (time - knots[low][0]) / span * (next[1] - knots[low][1]) : 0);
}

double signal_at(const Signal *signal, double time) {
  const Waveform *waveform = signal->waveform;
  const Vec nowhere = vec(0, 0, 0);
  double factor = signal->flow_rate ? formula_value(signal->flow_rate, nowhere, time) : 1;
  if (signal->formula)
    factor *= formula_value(signal->formula, nowhere,
                            node_given(waveform->formula.node->parent, "period") ? fmod(time, waveform->period) : time);
  return waveform && waveform->knots ? factor * interpolate(waveform, time) : factor;
}

/* Drops the first row of a SimVascular .flow file, which counts the rows and the Fourier modes. That row cannot hold a
 * time, because the next row's time would be earlier. */
static bool drop_counts(Table *table, const char *path, Error *error) {
  const double rows = table_at(table, 0, 0), modes = table_at(table, 0, 1);
  if (table->lines->len < 2 || rows < 2 || rows != round(rows) || modes != round(modes) || table_at(table, 1, 0) > rows)
    return true;
  if (rows == table->lines->len - 1) {
    g_array_remove_range(table->numbers, 0, 2);
    g_array_remove_index(table->lines, 0);
    return true;
  }
  return !g_regex_match_simple("\\.flow(\\.gz)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s:%d: this counts %g rows, and %u follow; correct the count, or copy the file again", path,
                   g_array_index(table->lines, int, 0), rows, table->lines->len - 1);
}

/* Reduces the table to two columns: the time in s, and the factor. */
static bool take_columns(Table *table, const char *path, Error *error) {
  columns_drop_index(table);
  if (table->columns != 2)
    return error_set(
        error, STATUS_BAD_INPUT,
        "%s:%d: there are %u columns; keep two, the time in s and the factor, with decimal points if commas part them",
        path, g_array_index(table->lines, int, 0), table->columns);
  if (table->headings && column_is_named(table->headings[1], "t|time", DIMENSION_TIME))
    return error_set(error, STATUS_BAD_INPUT, "%s:%d: the second column is the time; put that first", path,
                     table->header_line);
  return drop_counts(table, path, error) &&
         columns_to_si(table, (const Dimension[]){DIMENSION_TIME, DIMENSION_NONE}, path, error);
}

static bool check_times(const Table *table, const char *path, Error *error) {
  for (guint row = 1; row < table->lines->len; row++)
    if (table_at(table, row, 0) <= table_at(table, row - 1, 0))
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: the time %g is not after the one before; put the times first, and in order", path,
                       g_array_index(table->lines, int, row), table_at(table, row, 0));
  return table->lines->len > 1 || error_set(error, STATUS_BAD_INPUT, "%s:%d: one row is no waveform; add the others",
                                            path, g_array_index(table->lines, int, 0));
}

static bool read_knots(Boundary *b, Error *error) {
  Waveform *waveform = &b->waveform;
  g_auto(Table) table = {0};
  if (!g_file_test(waveform->file, G_FILE_TEST_IS_REGULAR))
    return node_fail(b->is.node, "waveform.file", error,
                     "%s is not a file; check its path, which counts from the case file", waveform->file);
  if (!table_read(&table, waveform->file, MOST_KNOTS, error) || !take_columns(&table, waveform->file, error) ||
      !check_times(&table, waveform->file, error))
    return false;
  waveform->knots = g_array_ref(table.numbers);
  const double span = table_at(&table, table.lines->len - 1, 0) - table_at(&table, 0, 0);
  if (waveform->period == 0) waveform->period = span;
  if (span > 1.0001 * waveform->period)
    return node_fail(b->is.node, "waveform.period", error,
                     "the file's times span %g s, which is more; give one cycle, in s", span);
  return span >= 0.4999 * waveform->period ||
         node_fail(b->is.node, "waveform.period", error, "the file's times span only %g s; give a whole cycle, in s",
                   span);
}

/* Returns how far a signal is from repeating after `period`: 0 if it repeats, and about 1 if it is nowhere near. */
static double mismatch(const Signal *signal, double period) {
  double change = 0, least = INFINITY, most = -INFINITY;
  for (int i = 0; i < SAMPLING_POINTS; i++) {
    const double time = 3 * period * sampling_share(i), value = signal_at(signal, time);
    change += fabs(signal_at(signal, time + period) - value) / SAMPLING_POINTS;
    least = MIN(least, value);
    most = MAX(most, value);
  }
  return most - least > 1e-9 * fabs(most) && isfinite(change) ? change / (most - least) : 1;
}

/* Returns the signal's shortest period between `shortest` and `longest`, in s, or 0 if it has none. It scans the trial
 * periods, and refines each local minimum of the mismatch by ternary search. */
static double find_period(const Boundary *b, double shortest, double longest) {
  const double ratio = 1.004;
  g_auto(Signal) signal = signal_create(b);
  double before = 1, now = 1;
  for (int i = 0; shortest * pow(ratio, i) < longest; i++) {
    double high = shortest * pow(ratio, i), low = high / (ratio * ratio);
    const double next = mismatch(&signal, high);
    for (int round = 0; round < 60 && now < 0.1 && now <= before && now < next; round++) {
      const double third = (high - low) / 3;
      if (mismatch(&signal, low + third) < mismatch(&signal, high - third))
        high -= third;
      else
        low += third;
      if (round == 59 && mismatch(&signal, low) < 1e-7) return low;
    }
    before = now;
    now = next;
  }
  return 0;
}

bool waveforms_prepare(Case *c, Error *error) {
  const double flow_through_time = c->reference.length / c->reference.velocity;
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    if (b->waveform.file && !read_knots(b, error)) return false;
    if (b->waveform.period == 0 && (b->waveform.formula.uses || b->flow_rate.uses))
      b->waveform.period = find_period(b, 1e-2 * flow_through_time, 1e4 * flow_through_time);
    c->period = MAX(c->period, b->waveform.period);
    if (b->profile == PROFILE_WOMERSLEY && b->waveform.period == 0 && (b->waveform.formula.uses || b->flow_rate.uses))
      return node_fail(b->is.node, "profile", error,
                       "this needs a flow that repeats; write waveform = { formula = \"...\"; period = ...; }, or use "
                       "\"parabolic\"");
  }
  for (guint i = 0; i < c->boundaries->len; i++) {
    const double period = case_boundary(c, i)->waveform.period;
    if (period > 0 && fabs(remainder(c->period, period)) > 1e-6 * period) c->period = 0;
  }
  return true;
}
