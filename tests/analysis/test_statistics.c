#include <glib.h>

#include "analysis/series/extrapolation.h"
#include "analysis/series/statistics.h"
#include "tests/support.h"

static uint64_t seed = 3;

static Statistics of_series(size_t count, double (*value)(double time)) {
  g_autofree double *rows = g_new(double, 2 * count);
  for (size_t i = 0; i < count; i++) rows[2 * i + 1] = value(rows[2 * i] = 5 + 3.0 * (double)i / (double)count);
  return statistics_of(rows, rows + 1, count, 2);
}

static double tone(double t) { return 2 + sin(2 * G_PI * 3.0184 * t) + 0.2 * sin(4 * G_PI * 3.0184 * t); }
static double drift(double t) { return exp(-t); }
static double constant(double t G_GNUC_UNUSED) { return 101325.1; }
static double noise(double t G_GNUC_UNUSED) { return random_signed(&seed); }

static double correlated(double t G_GNUC_UNUSED) {
  static double value;
  return value = 0.9 * value + random_signed(&seed);
}

static void finds_a_frequency(void **state G_GNUC_UNUSED) {
  for (size_t count = 150; count < 200000; count *= 10) assert_near(of_series(count, tone).frequency, 3.0184, 0.002);
}

static void finds_none_where_there_is_none(void **state G_GNUC_UNUSED) {
  assert_true(isnan(of_series(500, drift).frequency));
  assert_true(isnan(of_series(500, noise).frequency));
  const Statistics flat = of_series(500, constant);
  assert_true(isnan(flat.frequency));
  assert_near(flat.mean, 101325.1, 0);
  assert_near(flat.error, 0, 0);
  assert_true(isnan(of_series(1, tone).error));
}

/* Treating these values as independent would cover the true mean a third of the time. */
static void the_interval_covers_the_mean(void **state G_GNUC_UNUSED) {
  int covered = 0, drifting = 0;
  for (int trial = 0; trial < 400; trial++) {
    const Statistics s = of_series(600, correlated);
    covered += fabs(s.mean) < s.error;
    drifting += s.drift != 0;
  }
  print_message("covered %d and drifting %d of 400\n", covered, drifting);
  assert_in_range(covered, 365, 392);
  assert_in_range(drifting, 0, 16);
}

static double rising(double t) { return correlated(t) + 2 * t; }

static void finds_a_drift(void **state G_GNUC_UNUSED) {
  assert_near(of_series(600, rising).drift, 6, 2);
  assert_true(of_series(600, drift).drift < 0);
  assert_near(of_series(600, tone).drift, 0, 0);
}

static void extrapolates_a_power_law(void **state G_GNUC_UNUSED) {
  const double h[3] = {1, 0.6, 0.45}, exact[3] = {0, 0, 0}, noisy[3] = {1, 1, 1};
  for (int tenths = 7; tenths < 30; tenths += 4) {
    const double order = tenths / 10.0;
    const double values[3] = {3 - pow(h[0], order), 3 - pow(h[1], order), 3 - pow(h[2], order)};
    const Extrapolation e = extrapolate(h, values, exact);
    assert_near(e.order, order, 1e-9);
    assert_near(e.value, 3, 1e-9);
    assert_true(e.uncertainty > 3 - values[2]);
    assert_int_equal(extrapolate(h, values, noisy).trend, TREND_FLAT);
  }
  assert_int_equal(extrapolate(h, (double[]){1, 2, 4}, exact).trend, TREND_DIVERGING);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(finds_a_frequency),
                                     cmocka_unit_test(finds_none_where_there_is_none),
                                     cmocka_unit_test(the_interval_covers_the_mean), cmocka_unit_test(finds_a_drift),
                                     cmocka_unit_test(extrapolates_a_power_law)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
