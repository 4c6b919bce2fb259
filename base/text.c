#include "base/text.h"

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
