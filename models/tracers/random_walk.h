/* Brownian motion, as a random step in each move. */
#pragma once
#include "base/portable.h"

/* A walk may touch a wall between the ends of two steps. Moving the wall out by this many standard deviations of a step
 * makes up for that (Broadie, Glasserman and Kou 1997). */
#define WALL_SHIFT 0.5826F

/* Returns a nearly normal number of variance 1, which depends only on the arguments. It is the sum of four uniform
 * ones, so no step is longer than 3.5 standard deviations. */
PORTABLE float random_step(uint64_t seed, uint64_t id, uint32_t move, int axis) {
  const uint64_t bits = mix_bits(mix_bits(seed + id) + ((uint64_t)move * 3 + (uint64_t)axis) * 0x9e3779b97f4a7c15U);
  int sum = -2 * 0xffff;
  UNROLLED(part, 4) sum += (int)(bits >> 16 * part & 0xffffU);
  return (float)sum * (1.7320508F / 65536);
}
