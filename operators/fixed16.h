/* Stores moments in 16-bit fixed point, as offset binary: the code 32768 means zero.
 *
 * Rounding to nearest would lose every change below half a step, and the flow would freeze. So the conserved moments
 * are dithered with eight random bits each, which makes the rounding unbiased. The stress needs no dither. */
#pragma once
#include "lattice/view.h"
#include "operators/moments.h"

/* The floats from 2^23 to 2^24 are exactly the integers, and hold them in their low bits. So adding 2^23 rounds a value
 * to an integer code. */
#define INTEGER_FLOAT_BITS 0x4b000000U
#define FIXED_ZERO (8388608.0F + 32768.0F)

/* The density, the momentum and the stress each have their own range. */
OPERATOR int fixed_group(int moment) { return (moment >= MOMENTUM) + (moment >= NORMAL); }

/* Returns the value of a code. The steps are powers of two, so the result is exact. */
OPERATOR float fixed_decode(const FixedGrid *grid, int moment, uint32_t code) {
  const int group = fixed_group(moment);
  return FMA(float_from_bits(INTEGER_FLOAT_BITS | code), grid->step[group], grid->decode_offset[group]);
}

/* Returns 32 pseudo-random bits. They come from the cell's global index, so they do not depend on the ranks. */
OPERATOR uint32_t dither_bits(uint32_t global_cell, uint32_t seed) {
  uint32_t bits = (global_cell ^ seed) * 0x9e3779b1U;
  bits = (bits ^ bits >> 15) * 0x85ebca6bU;
  return bits ^ bits >> 13;
}

/* Encodes a value, which must be within its range. The code is the low 16 bits of the result. */
OPERATOR uint32_t fixed_encode(const FixedGrid *grid, int moment, float value, uint32_t dither) {
  const float inverse_step = grid->inverse_step[fixed_group(moment)];
  if (moment >= NORMAL) return float_bits(FMA(value, inverse_step, FIXED_ZERO));
  /* The last bit of the float 2^15 is worth 1/256, so a random byte there gives noise from -1/2 to 127/256. Adding
   * 1/512 centres the noise on zero. */
  const float noise = float_from_bits(0x47000000U | (dither >> 8 * moment & 0xffU)) - 32768.5F;
  return float_bits(FMA(value, inverse_step, noise + 0.001953125F) + FIXED_ZERO);
}

OPERATOR bool fixed_in_range(const FixedGrid *grid, const float m[MOMENTS]) {
  bool inside = true;
  UNROLLED(k, MOMENTS) inside &= fabsf(m[k]) <= grid->range[fixed_group(k)];
  return inside;
}

OPERATOR float fixed_clamp(const FixedGrid *grid, int moment, float value) {
  const float range = grid->range[fixed_group(moment)];
  return fminf(fmaxf(value, -range), range);
}
