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

static locale_t c_locale;
static void create_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", NULL); }

locale_t text_use_plain_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_c_locale);
  return uselocale(c_locale);
}
