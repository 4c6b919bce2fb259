#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

NumberText number_text(double value) {
  NumberText number;
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(number.text, sizeof number.text, "%.*g", digits, value + 0.0);
    if (strtod(number.text, NULL) == value) break;
  }
  return number;
}

PointText point_text(Vec point, int dimensions) {
  PointText place = {"("};
  for (int a = 0; a < dimensions; a++) {
    const double value = round(point.at[a] * 1e12) / 1e12 + 0.0;
    const int digits = fabs(value) >= 1e4 && fabs(value) < 1e9 ? (int)log10(fabs(value)) + 3 : 6;
    const size_t length = strlen(place.text);
    snprintf(place.text + length, sizeof place.text - length, "%.*g%s", digits, value, a + 1 < dimensions ? ", " : ")");
  }
  return place;
}

static locale_t c_locale;
static void create_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", NULL); }

locale_t text_use_plain_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_c_locale);
  return uselocale(c_locale);
}
