#include "analysis/series/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* Longer series are averaged in blocks first, which bounds the quadratic work below. */
enum { MOST_POINTS = 4096 };

/* Returns Student's t at 97.5%. It is tabulated where the first terms of its series in 1 / freedom are poor. */
static double student(double freedom) {
  static const double few[] = {12.706, 12.706, 4.303, 3.182, 2.776};
  return freedom < 5 ? few[(int)MAX(freedom, 0)] : 1.96 + 2.372 / freedom + 3.4 / (freedom * freedom);
}

static double autocovariance(const double *x, size_t n, size_t lag) {
  double sum = 0;
  for (size_t i = lag; i < n; i++) sum += x[i] * x[i - lag];
  return sum / (double)n;
}

/* Geyer's (1992) initial positive sequence: sum the autocovariances in pairs for as long as the pairs are positive. */
static double error_of_mean(const double *x, size_t n) {
  const double variance = autocovariance(x, n, 0);
  if (variance == 0) return 0;
  double long_run = -variance;
  for (size_t lag = 0; lag + 1 < n; lag += 2) {
    const double pair = autocovariance(x, n, lag) + autocovariance(x, n, lag + 1);
    if (pair <= 0) break;
    long_run += 2 * pair;
  }
  const double independent = CLAMP((double)n * variance / MAX(long_run, G_MINDOUBLE), 2, (double)n);
  return student(independent - 1) * sqrt(variance / (independent - 1));
}

/* Each change is taken to be the same share of the one before (Aitken), and at most nine tenths. */
double statistics_remainder(double first, double second, double third) {
  const double change = third - second, ratio = fmin(change / (second - first), 0.9);
  return ratio > 0 ? change * ratio / (1 - ratio) : 0;
}

/* Detects a drift, and widens the error for it. The rise of a fitted line is uncertain by sqrt(12) times the error of
 * the mean of its residuals. A curve that levels off has large residuals, so it is detected instead by the means of its
 * eighths, which are monotone. The error then extends to the value that the curve is heading for. */
static void add_drift(Statistics *s, const double *x, size_t n) {
  enum { PARTS = 8 };
  s->drift = 0;
  if (n < PARTS) return;
  const size_t length = n / PARTS;
  double rise = 0, part[PARTS] = {0};
  for (size_t i = 0; i < n; i++) rise += 12 * x[i] * (((double)i + 0.5) / (double)n - 0.5) / (double)n;
  g_autofree double *rest = g_new(double, n);
  for (size_t i = 0; i < n; i++) rest[i] = x[i] - rise * (((double)i + 0.5) / (double)n - 0.5);
  for (size_t i = 0; i < length * PARTS; i++) part[i / length] += x[i + n % PARTS] / (double)length;
  bool one_way = true;
  for (int k = 1; k < PARTS; k++) one_way &= (part[k] - part[k - 1]) * rise > 0;
  if (!one_way && fabs(rise) <= 1.5 * sqrt(12) * error_of_mean(rest, n)) return;
  s->drift = rise;
  const double ahead = one_way ? REMAINDER_SAFETY * statistics_remainder(part[1], part[4], part[7]) : 0;
  s->error = MAX(s->error, fabs(part[7] + ahead));
}

/* Returns the squared amplitude at a frequency of `cycles` over the whole series, by Goertzel's recurrence. */
static double power(const double *x, size_t n, double cycles) {
  const double twice_cosine = 2 * cos(2 * G_PI * cycles / (double)n);
  double now = 0, before = 0;
  for (size_t i = 0; i < n; i++) {
    const double next = x[i] + twice_cosine * now - before;
    before = now;
    now = next;
  }
  return now * now + before * before - twice_cosine * now * before;
}

/* Returns the peak of the Hann-windowed spectrum in cycles over the series, or NaN if the peak holds less than a
 * quarter of the energy. Overwrites x. */
static double dominant_cycles(double *x, size_t n) {
  double energy = 0, highest = 0, cycles = 0;
  for (size_t i = 0; i < n; i++) {
    x[i] *= pow(sin(G_PI * ((double)i + 0.5) / (double)n), 2);
    energy += x[i] * x[i];
  }
  for (size_t k = 1; k < n / 2; k++) {
    const double here = power(x, n, (double)k);
    cycles = here > highest ? (double)k : cycles;
    highest = MAX(highest, here);
  }
  for (int halving = 1; halving < 24; halving++) {
    const double step = ldexp(1, -halving), centre = cycles;
    for (int side = -1; side <= 1; side += 2)
      if (power(x, n, centre + side * step) > power(x, n, cycles)) cycles = centre + side * step;
  }
  /* A pure tone has power n / 3 times the energy. A drift peaks below two cycles. */
  return cycles >= 2.5 && power(x, n, cycles) > 0.25 * energy * (double)n / 3 ? cycles : NAN;
}

/* The values must be evenly spaced in time, except for the last. */
static Statistics of_even_series(const double *times, const double *values, size_t count, size_t stride) {
  Statistics s = {values[(count - 1) * stride], 0, INFINITY, -INFINITY, NAN, NAN};
  for (size_t i = 0; i < count; i++) {
    s.mean += values[i * stride] - s.last;
    s.min = MIN(s.min, values[i * stride]);
    s.max = MAX(s.max, values[i * stride]);
  }
  s.mean = s.last + s.mean / (double)count;
  if (count < 3) return s;

  const size_t block = (count - 1 + MOST_POINTS - 1) / MOST_POINTS, n = (count - 1) / block;
  g_autofree double *x = g_new0(double, n);
  for (size_t i = 0; i < n * block; i++) x[i / block] += (values[i * stride] - s.mean) / (double)block;
  s.error = error_of_mean(x, n);
  add_drift(&s, x, n);
  const double duration = (times[(count - 2) * stride] - times[0]) / (double)(count - 2) * (double)(n * block);
  if (n >= 12 && s.max - s.min > 1e-5 * fabs(s.mean)) s.frequency = dominant_cycles(x, n) / duration;
  return s;
}

static bool is_even(const double *times, size_t count, size_t stride) {
  const double gap = count > 3 ? (times[(count - 2) * stride] - times[0]) / (double)(count - 2) : INFINITY;
  for (size_t i = 1; i + 2 < count; i++)
    if (fabs(times[i * stride] - times[0] - (double)i * gap) > gap) return false;
  return true;
}

/* The history of a run that was resumed with another interval is first interpolated to even times. */
Statistics statistics_of(const double *times, const double *values, size_t count, size_t stride) {
  const Statistics as_given = of_even_series(times, values, count, stride);
  if (is_even(times, count, stride)) return as_given;
  g_autofree double *even = g_malloc_n(count, 2 * sizeof(double));
  for (size_t i = 0, before = 0; i < count; i++) {
    const double time = times[0] + (times[(count - 1) * stride] - times[0]) * (double)i / (double)(count - 1);
    while (before + 2 < count && times[(before + 1) * stride] < time) before++;
    const size_t from = before * stride, to = from + stride;
    even[2 * i] = time;
    even[2 * i + 1] = values[from] + (values[to] - values[from]) * (time - times[from]) / (times[to] - times[from]);
  }
  const Statistics s = of_even_series(even, even + 1, count, 2);
  return (Statistics){as_given.last, s.mean, as_given.min, as_given.max, s.error, s.frequency, s.drift};
}
