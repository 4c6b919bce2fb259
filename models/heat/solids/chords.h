/* Finds where a line along an axis runs within a body. */
#pragma once
#include "geometry/scene.h"

typedef struct {
  double low, high;
} Chord;

/* Replaces the contents of `chords` by the body's, in rising order and cut to `range`. They are lattice coordinates
 * along the axis, on the line through `point`. Solids that overlap count as one. */
void chords_find(const Obstacle *obstacle, Vec point, int axis, Chord range, GArray *chords);
