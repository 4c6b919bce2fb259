/* Sums in fixed point. Integer addition is associative, so they do not depend on ranks, threads or launch shapes. */
#pragma once
#include "base/portable.h"
#include "base/vec.h"

enum { TALLY_SUMS = 9, TALLY_CAPACITY = 8192 };
#define TALLY_UNIT 140737488355328.0 /* 2^47 */
#define TALLY_LIMIT 4.0

/* A running sum over at most TALLY_CAPACITY items, in two's complement. */
typedef struct {
  uint64_t sum[TALLY_SUMS];
  uint64_t peak; /* the bits of a non-negative double, which sort as its value does */
} Tally;

/* A sum of tallies. Their low and high 32 bits are summed separately, so that nothing overflows. */
typedef struct {
  uint64_t low[TALLY_SUMS], high[TALLY_SUMS];
  uint64_t peak;
} Totals;

/* Clamps to ±TALLY_LIMIT, and rounds to a multiple of 1 / TALLY_UNIT. Adding 1.5 * 2^52 leaves that integer in the
 * double's low bits. */
PORTABLE uint64_t to_fixed_point(double value) {
  const double shift = 6755399441055744.0;
  const double limited = value > TALLY_LIMIT ? TALLY_LIMIT : value < -TALLY_LIMIT ? -TALLY_LIMIT : value;
  return double_bits(limited * TALLY_UNIT + shift) - double_bits(shift);
}

PORTABLE uint64_t low_half(uint64_t sum) { return sum & 0xffffffffU; }
PORTABLE uint64_t high_half(uint64_t sum) { return (uint64_t)((int64_t)sum >> 32); }

PORTABLE void tally_peak(Tally *tally, double magnitude) {
  if (double_bits(magnitude) > tally->peak) tally->peak = double_bits(magnitude);
}

/* Adds a value of up to 1e12 to a wide sum, which takes two entries: the whole part and the fraction. */
PORTABLE void tally_wide(Tally *tally, int sum, double value) {
  const double whole = fabs(value) < 1e12 ? rint(value) : 0;
  tally->sum[sum] += (uint64_t)(int64_t)whole;
  tally->sum[sum + 1] += to_fixed_point(value - whole);
}

/* Makes the halves independent of how the items were shared among tallies. */
static inline void totals_carry(Totals *totals) {
  for (int sum = 0; sum < TALLY_SUMS; sum++) {
    totals->high[sum] += totals->low[sum] >> 32;
    totals->low[sum] = low_half(totals->low[sum]);
  }
}

static inline double halves_value(uint64_t low, uint64_t high) {
  return ((double)(int64_t)(high + (low >> 32)) * 4294967296.0 + (double)low_half(low)) / TALLY_UNIT;
}

static inline double totals_value(const Totals *totals, int sum) {
  return halves_value(totals->low[sum], totals->high[sum]);
}

static inline Vec totals_vector(const Totals *totals, int first) {
  return vec(totals_value(totals, first), totals_value(totals, first + 1), totals_value(totals, first + 2));
}

/* Returns a sum of plain integers, modulo 2^64. */
static inline uint64_t totals_integer(const Totals *totals, int sum) {
  return (totals->high[sum] << 32) + totals->low[sum];
}

static inline double totals_wide(const Totals *totals, int sum) {
  return (double)(int64_t)totals_integer(totals, sum) + totals_value(totals, sum + 1);
}

static inline double totals_peak(const Totals *totals) {
  double peak;
  memcpy(&peak, &totals->peak, sizeof peak);
  return peak;
}

/* The entries of the flow's totals. Their peak is the square of the greatest speed. */
enum { FLOW_VELOCITY = 0, FLOW_DENSITY = 3, FLOW_ENERGY, FLOW_DISSIPATION, FLOW_BROKEN_CELLS, FLOW_SPEED };
#define DISSIPATION_GAIN 256.0 /* lifts the dissipation well above the fixed point's last digit */

/* The entries of a surface's totals. */
enum { WALL_FORCE = 0, WALL_MOMENT = 3, WALL_INFLOW = 6, WALL_DENSITY, WALL_WEIGHT };
