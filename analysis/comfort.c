#include "analysis/comfort.h"

#include <math.h>

#define GUST_DEVIATIONS 3.5
#define GUST_FACTOR 1.85 /* a gust over the mean speed that feels the same */
#define COMFORT_SHARE 0.05
#define SAFETY_SHARE 0.00022
#define UNSAFE_SPEED 15

static const double class_limits[LAWSON_CLASSES - 1] = {2.5, 4, 6, 8}; /* in m/s */

double comfort_felt_speed(double mean, double deviation) {
  return MAX(mean, (mean + GUST_DEVIATIONS * deviation) / GUST_FACTOR);
}

static double speed_exceeded(const GArray *rose, const double *ratios, double share) {
  const Sector *sectors = (const Sector *)(void *)rose->data;
  double low = 0, high = 0;
  for (guint i = 0; i < rose->len; i++)
    high = MAX(high, ratios[i] * sectors[i].scale * pow(-log(share), 1 / sectors[i].shape));
  for (int round = 0; round < 20 && high > 0; round++) {
    const double speed = (low + high) / 2;
    double above = 0;
    for (guint i = 0; i < rose->len; i++)
      above += sectors[i].frequency * exp(-pow(speed / (ratios[i] * sectors[i].scale), sectors[i].shape));
    *(above > share ? &low : &high) = speed;
  }
  return (low + high) / 2;
}

Comfort comfort_of(const GArray *rose, const double *ratios) {
  Comfort c = {speed_exceeded(rose, ratios, COMFORT_SHARE), speed_exceeded(rose, ratios, SAFETY_SHARE)};
  while (c.lawson < LAWSON_CLASSES - 1 && c.speed > class_limits[c.lawson]) c.lawson++;
  c.is_unsafe = c.rare_speed > UNSAFE_SPEED;
  return c;
}
