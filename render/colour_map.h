/* Colour maps and axis ticks. */
#pragma once
#include "io/canvas.h"

/* These map a share from 0 to 1 to a colour, so that equal steps look equal. The sequential map rises in lightness from
 * dark violet to yellow. The diverging one goes from blue through white to red. */
Colour colour_sequential(double share);
Colour colour_diverging(double share);
/* For a second quantity in one picture: from dark red through orange to cream, and from green through white to purple.
 */
Colour colour_second_sequential(double share);
Colour colour_second_diverging(double share);
/* For the share of a phase: from nearly white to the blue of water. */
Colour colour_of_phase(double share);

/* Round numbers in a range: first, first + step, and so on. */
typedef struct {
  double first, step;
  int count, digits;
} Ticks;

/* Chooses at most about `most` ticks. `high` must be above `low`. */
Ticks ticks_between(double low, double high, int most);

typedef struct {
  double value;
  char text[32];
} Tick;

Tick tick_at(Ticks ticks, int index);
