#include "render/colour_map.h"

#include <glib.h>
#include <math.h>

static uint8_t to_srgb(double linear) {
  linear = CLAMP(linear, 0, 1);
  return (uint8_t)lround(255 * (linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

/* Converts lightness, chroma and hue in Ottosson's (2020) perceptual colour space Oklab to sRGB. */
static Colour from_oklab(double lightness, double chroma, double hue_degrees) {
  const double a = chroma * cos(hue_degrees * G_PI / 180), b = chroma * sin(hue_degrees * G_PI / 180);
  const double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3),
               m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return (Colour){to_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                  to_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                  to_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

Colour colour_sequential(double share) {
  const double bow = share - 0.42;
  return from_oklab(0.28 + 0.64 * share, 0.092 + 0.26 * bow * bow, 310 - 208 * share);
}

Colour colour_second_sequential(double share) {
  return from_oklab(0.3 + 0.66 * share, 0.17 - 0.4 * (share - 0.45) * (share - 0.45), 5 + 85 * share);
}

Colour colour_second_diverging(double share) {
  const double strength = fabs(2 * share - 1);
  return from_oklab(0.97 - 0.52 * strength, 0.13 * strength, share < 0.5 ? 150 : 325);
}

Colour colour_diverging(double share) {
  const double strength = fabs(2 * share - 1);
  return from_oklab(0.97 - 0.52 * strength, 0.17 * strength, share < 0.5 ? 260 : 27);
}

Colour colour_of_phase(double share) { return from_oklab(0.985 - 0.365 * share, 0.004 + 0.136 * share, 245); }

/* Returns the least of 1, 2, 5 and 10 times `decade` that is at least `rough`. */
static double round_step(double rough, double decade) {
  if (rough <= decade) return decade;
  if (rough <= 2 * decade) return decade * 2;
  return decade * (rough <= 5 * decade ? 5 : 10);
}

Ticks ticks_between(double low, double high, int most) {
  const double rough = (high - low) / MAX(most, 1), decade = pow(10, floor(log10(rough)));
  const double step = round_step(rough, decade);
  const double first = ceil(low / step - 1e-6), largest = MAX(MAX(fabs(low), fabs(high)), step);
  /* Ticks that differ only in their last digits, as on a map, are written out in full. */
  const double whole = floor(log10(largest)) + 1, needed = whole - floor(log10(step));
  const double least = largest < 1e6 ? 6 : needed > 3 && largest < 1e8 ? whole : 4;
  return (Ticks){first * step, step, (int)CLAMP(floor(high / step + 1e-6) - first + 1, 0, 50),
                 (int)CLAMP(needed, least, 16)};
}

Tick tick_at(Ticks ticks, int index) {
  Tick tick = {round(ticks.first / ticks.step + index) * ticks.step + 0.0};
  g_snprintf(tick.text, sizeof tick.text, "%.*g", ticks.digits, tick.value);
  return tick;
}
