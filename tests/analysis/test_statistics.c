#include <glib.h>

#include "analysis/statistics.h"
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
  int covered = 0;
  for (int trial = 0; trial < 400; trial++) {
    const Statistics s = of_series(600, correlated);
    covered += fabs(s.mean) < s.error;
  }
  assert_in_range(covered, 365, 392);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(finds_a_frequency),
                                     cmocka_unit_test(finds_none_where_there_is_none),
                                     cmocka_unit_test(the_interval_covers_the_mean)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
