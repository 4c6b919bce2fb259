#include "boundaries/womersley.h"

#include <complex.h>

#include "case/waveform.h"

enum { HARMONICS = 32, SAMPLES = 2048, ANGLES = 256 };

struct Womersley {
  const Boundary *boundary;
  Signal signal;
  double to_lattice;
  int32_t column;
  int knots, harmonics;
  double complex lag[WOMERSLEY_KNOTS][HARMONICS]; /* each harmonic's profile less the steady one */
};

Womersley *womersley_create(const Boundary *boundary, const Units *units, int32_t column) {
  Womersley *pulse = g_new0(Womersley, 1);
  *pulse = (Womersley){boundary, signal_create(boundary), units->time_step / units_volume(units), column, 2};
  return pulse;
}

void womersley_free(Womersley *pulse) {
  signal_free(&pulse->signal);
  g_free(pulse);
}

/* Returns I0(z s) / exp(z), as the mean of exp(z (s cos a - 1)) over all angles a. For a slit, the two angles 0 and pi
 * give cosh(z s) / exp(z) instead. */
static double complex scaled_bessel(double complex z, double s, bool is_slit) {
  const int angles = is_slit ? 2 : ANGLES;
  double complex sum = 0;
  for (int i = 0; i < angles; i++) sum += cexp(z * (s * cos(2 * G_PI * i / angles) - 1));
  return sum / angles;
}

/* A harmonic's profile is 1 - I0(z s) / I0(z), with z = radius sqrt(i omega / nu), and the steady one 1 - s^2. */
void womersley_add_inertia(Womersley *pulse, double radius, bool is_slit, double viscosity,
                           const double shares[WOMERSLEY_KNOTS]) {
  const double period = pulse->boundary->waveform.period;
  double samples[SAMPLES], greatest = 0;
  for (int i = 0; i < SAMPLES; i++) {
    samples[i] = signal_at(&pulse->signal, period * i / SAMPLES);
    greatest = MAX(greatest, fabs(samples[i]));
  }
  pulse->knots = WOMERSLEY_KNOTS;
  for (int n = 1; n <= HARMONICS; n++) {
    double complex amplitude = 0, ratio[WOMERSLEY_KNOTS], flow = 0;
    for (int i = 0; i < SAMPLES; i++) amplitude += samples[i] * cexp(-2 * G_PI * I * n * i / SAMPLES) * 2 / SAMPLES;
    if (cabs(amplitude) <= 1e-6 * greatest) continue;
    pulse->harmonics = n;
    const double complex z = radius * csqrt(2 * G_PI * I * n / (period * viscosity)),
                         at_wall = scaled_bessel(z, 1, is_slit);
    for (int k = 0; k < WOMERSLEY_KNOTS; k++) {
      const double steady = MAX((double)k / (WOMERSLEY_KNOTS - 1), 1e-4);
      ratio[k] = (at_wall - scaled_bessel(z, sqrt(1 - steady), is_slit)) / steady;
      flow += shares[k] * ratio[k];
    }
    for (int k = 0; k < WOMERSLEY_KNOTS; k++) pulse->lag[k][n - 1] = amplitude * (ratio[k] / flow - 1);
  }
}

void womersley_tabulate(const Womersley *pulse, double time, double *row, Error *error) {
  const double flow = signal_at(&pulse->signal, time);
  if (!isfinite(flow))
    node_fail(pulse->boundary->is.node, "flow_rate", error,
              "with its waveform, this is not a number at t = %g; guard the formula with a ? b : c", time);
  double complex phase[HARMONICS];
  for (int n = 0; n < pulse->harmonics; n++)
    phase[n] = n ? phase[n - 1] * phase[0] : cexp(2 * G_PI * I * time / pulse->boundary->waveform.period);
  for (int k = 0; k < pulse->knots; k++) {
    double value = flow;
    for (int n = 0; n < pulse->harmonics; n++)
      value += creal(pulse->lag[k][n]) * creal(phase[n]) - cimag(pulse->lag[k][n]) * cimag(phase[n]);
    row[pulse->column + k] = value * pulse->to_lattice;
  }
}
