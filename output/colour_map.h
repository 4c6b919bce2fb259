/* Colour maps and axis ticks. */
#pragma once
#include "io/canvas.h"

/* For a share from 0 to 1. Equal steps look equal: the sequential map rises in lightness from dark violet to yellow,
 * and the diverging one goes from blue through white to red. */
Colour colour_sequential(double share);
Colour colour_diverging(double share);

/* Round numbers in a range: first, first + step, and so on. */
typedef struct {
  double first, step;
  int count, digits;
} Ticks;

/* At most about `most` of them. `high` is above `low`. */
Ticks ticks_between(double low, double high, int most);

typedef struct {
  double value;
  char text[32];
} Tick;

Tick tick_at(Ticks ticks, int index);
