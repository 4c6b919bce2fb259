/* Looks up a shear-dependent viscosity. The table gives what it adds to tau, as a function of a cell's squared stress.
 * The high bits of that float index the knots, so there are 16 to an octave. */
#pragma once
#include "base/portable.h"

enum { RHEOLOGY_OCTAVES = 80, RHEOLOGY_KNOTS = 16 * RHEOLOGY_OCTAVES + 1, RHEOLOGY_SHIFT = 19 };
#define RHEOLOGY_FIRST_BITS ((127U - RHEOLOGY_OCTAVES) << 23)

PORTABLE float rheology_knot(uint32_t knot) { return float_from_bits(RHEOLOGY_FIRST_BITS + (knot << RHEOLOGY_SHIFT)); }

/* Interpolates linearly between the knots, within the table's range. */
PORTABLE float rheology_at(const float *table, float stress_squared) {
  const float least = rheology_knot(0),
              within = stress_squared > least ? (stress_squared < 0.99F ? stress_squared : 0.99F) : least;
  const uint32_t bits = float_bits(within) - RHEOLOGY_FIRST_BITS, knot = bits >> RHEOLOGY_SHIFT;
  const float share = (float)(bits - (knot << RHEOLOGY_SHIFT)) * (1.0F / (1 << RHEOLOGY_SHIFT));
  return table[knot] + share * (table[knot + 1] - table[knot]);
}
