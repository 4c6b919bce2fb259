/* Looks up a smooth function of a number from 2^-80 to 1, such as the viscosity of a shear-thinning fluid. The high
 * bits of that float index the knots, so there are 64 to an octave: enough for the knee at a yield stress. */
#pragma once
#include "base/portable.h"

enum { TABLE_OCTAVES = 80, TABLE_KNOTS = 64 * TABLE_OCTAVES + 1, TABLE_SHIFT = 17 };
#define TABLE_FIRST_BITS ((127U - TABLE_OCTAVES) << 23)

PORTABLE float table_knot(uint32_t knot) { return float_from_bits(TABLE_FIRST_BITS + (knot << TABLE_SHIFT)); }

/* Interpolates linearly between the knots, within the table's range. */
PORTABLE float table_at(const float *table, float argument) {
  const float least = table_knot(0), within = argument > least ? (argument < 0.99F ? argument : 0.99F) : least;
  const uint32_t bits = float_bits(within) - TABLE_FIRST_BITS, knot = bits >> TABLE_SHIFT;
  const float share = (float)(bits - (knot << TABLE_SHIFT)) * (1.0F / (1 << TABLE_SHIFT));
  return table[knot] + share * (table[knot + 1] - table[knot]);
}
