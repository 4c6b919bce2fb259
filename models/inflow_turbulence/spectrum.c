/* The octaves' energies follow Kolmogorov's (1941) law, and rise as the radius to the power 2/3. In the wind, eddies
 * that reach the ground are all equally strong (Townsend 1976). */
#include "models/inflow_turbulence/spectrum.h"

#define LEAST_RADIUS 3 /* in cells; the lattice damps smaller eddies at once */
/* The integrals over one radius on either side of an eddy's shape (1 - r^2)^2, of its square and of its slope's. */
#define SHAPE_INTEGRAL (16.0 / 15)
#define SQUARE_INTEGRAL (256.0 / 315)
#define SLOPE_INTEGRAL (256.0 / 105)
#define LENGTH_PER_RADIUS (SHAPE_INTEGRAL * SHAPE_INTEGRAL / (2 * SQUARE_INTEGRAL))
/* The potential vanishes at the rim, so the eddies bring no net flow. It rises as a quarter of a sine over this many
 * radii, which leaves the intensity along the stream the same everywhere: pi / 2 sqrt(SQUARE / (2 SLOPE)). */
#define RIM_RADII 0.64

/* The wind's eddies were fitted to an empty fetch, so that they start near the state that the cells sustain. These are
 * the variances of the potential's slopes along the stream, across it and upwards, over u*^2. */
#define WIND_ALONG 1.6
#define WIND_ACROSS 0.5
#define WIND_UPWARDS 3.3
#define WIND_TILT 0.55   /* the correlation of the first and the last, which gives the shear stress */
#define WIND_STRETCH 4   /* an eddy's length over its width */
#define DRIFT_HEIGHT 0.4 /* an eddy moves with the wind at this share of its radius */

static double energy_of(const Spectrum *s, int octave) { return pow(s->radius[octave] / s->radius[0], 2.0 / 3); }

static void halve_down_to(Spectrum *s, double largest, double least) {
  s->octaves = (int)CLAMP(floor(log2(largest / least) + 1e-9) + 1, 1, MAX_OCTAVES);
  double energy = 0, length = 0;
  for (int k = 0; k < s->octaves; k++) {
    s->radius[k] = ldexp(largest, -k);
    energy += energy_of(s, k);
    length += energy_of(s, k) * LENGTH_PER_RADIUS * s->radius[k];
  }
  s->length = length / energy;
}

Spectrum spectrum_of_inflow(const Setup *setup, const Inlet *inlet, double intensity, double length) {
  Spectrum s = {.stretch = 1,
                .axes = {vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)},
                .speed = intensity * vec_length(inlet->velocity),
                .c = setup->c};
  const double least = LEAST_RADIUS * inlet->spacing;
  double most = inlet->inradius / RIM_RADII;
  for (int a = 0; a < setup->c->dimensions; a++)
    if (setup->c->domain.periodic >> a & 1) most = MIN(most, setup->c->domain.size.at[a] / 2);
  double largest = length / LENGTH_PER_RADIUS;
  for (int round = 0; round < MAX_OCTAVES; round++) { /* each octave that is added shortens the length */
    halve_down_to(&s, MAX(MIN(largest, most), least), least);
    largest = s.radius[0] * length / s.length;
  }
  for (int k = 0; k < s.octaves; k++) s.drift[k] = vec_scale(inlet->velocity, units_velocity(&setup->numerics.units));
  return s;
}

Spectrum spectrum_of_wind(const Setup *setup, const Inlet *inlet) {
  const Case *c = setup->c;
  const Atmosphere *air = c->atmosphere;
  const Vec up = vec(0, 0, 1);
  Spectrum s = {.stretch = WIND_STRETCH,
                .axes = {air->stream, vec_cross(up, air->stream), up},
                .speed = air->friction / units_velocity(&setup->numerics.units),
                .air = air,
                .c = c};
  const double least = LEAST_RADIUS * inlet->spacing;
  const double largest = MAX(2 * inlet->inradius, least); /* the domain's height */
  s.octaves = (int)MIN(round(log2(largest / least)) + 1, MAX_OCTAVES);
  for (int k = 0; k < s.octaves; k++) {
    s.radius[k] = largest * pow(least / largest, k / MAX(s.octaves - 1.0, 1));
    s.drift[k] = vec(atmosphere_speed(air, DRIFT_HEIGHT * s.radius[k]), 0, 0);
  }
  return s;
}

Eddies spectrum_eddies(const Spectrum *s, const Units *units) {
  Eddies eddies = {.octave_count = s->octaves,
                   .paired = s->air,
                   .tilt = number(s->air ? WIND_TILT : 0),
                   .first_share = number(s->air ? sqrt(WIND_ALONG / WIND_ACROSS) : 1),
                   .rise_per_step = number(vec_length(s->drift[0]) * units->time_step / (2 * s->radius[0]))};
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++) eddies.axes[a][b] = number(s->axes[a].at[b]);
  for (int k = 0; k < s->octaves; k++)
    for (int a = 0; a < units->dimensions; a++) {
      Octave *octave = &eddies.octaves[k];
      const double size = s->c->domain.size.at[a], radius = s->radius[k] * (a == 0 ? s->stretch : 1);
      octave->period[a] = s->c->domain.periodic >> a & 1 ? (int)MAX(round(size / radius), 2) : 0;
      octave->boxes_per_metre[a] = octave->period[a] ? octave->period[a] / size : 1 / radius;
      octave->boxes_per_step[a] = s->drift[k].at[a] * units->time_step * octave->boxes_per_metre[a];
    }
  return eddies;
}

static double rim_factor(double distance, double radius) {
  return sin(G_PI / 2 * MIN(distance / (RIM_RADII * radius), 1));
}

static double wind_strength(const Spectrum *s, int octave, double height) {
  return pow(1 + pow(height / s->radius[octave], 2), -1.0 / 6);
}

/* Returns the root mean square of an octave's slope of the potential, for the horizontal part (0) or the vertical. */
static double strength_of(const Spectrum *s, int octave, int part, double height) {
  double energy = 0;
  for (int k = 0; k < s->octaves; k++) {
    const double ground = part ? 1 : rim_factor(hypot(height, s->radius[s->octaves - 1] / 2), s->radius[k]);
    energy += s->air ? pow(wind_strength(s, k, height) * ground, 2) : energy_of(s, k);
  }
  if (!s->air) return s->speed * sqrt(energy_of(s, octave) / energy / (s->c->dimensions - 1));
  return s->speed * wind_strength(s, octave, height) * sqrt((part ? WIND_UPWARDS : WIND_ACROSS) / energy);
}

Vec spectrum_at(const Spectrum *s, const InletCell *cell, Envelope *envelopes) {
  const Vec offset = vec_sub(cell->point, s->c->domain.origin);
  const double height = s->air ? MAX(ground_map_height(&s->air->ground, cell->point), 0) : offset.at[2];
  const double unit_slope = sqrt(SLOPE_INTEGRAL * pow(SQUARE_INTEGRAL, s->c->dimensions - 1));
  for (int k = 0; k < s->octaves; k++)
    for (int part = 0; part < 2; part++) {
      const RimGap gap = part && s->air ? cell->side : cell->rim;
      const double radius = s->radius[k], step = 1e-4 * radius, scale = radius / unit_slope;
      const double strength = scale * strength_of(s, k, part, height), factor = rim_factor(gap.distance, radius);
      const double rise = (scale * strength_of(s, k, part, height + step) - strength) / step;
      const Vec slope = vec_along(vec(0, 0, rise * factor), gap.direction,
                                  strength * (rim_factor(gap.distance + step, radius) - factor) / step);
      envelopes[k].size[part] = (float)(strength * factor);
      for (int a = 0; a < 3; a++) envelopes[k].slope[part][a] = (float)vec_dot(slope, s->axes[a]);
    }
  return vec(vec_dot(offset, s->axes[0]), vec_dot(offset, s->axes[1]), height);
}
