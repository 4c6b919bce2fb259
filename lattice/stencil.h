/* The stencils D2Q9, D3Q19 and D3Q27, each named by its number of directions q. Directions are in lexical order of (z,
 * y, x), so the one at rest is in the middle and opposites mirror each other. With constant arguments, the compiler
 * reduces each function to a constant. */
#pragma once
#include "base/portable.h"

enum { MAX_DIRECTIONS = 27 };

PORTABLE int stencil_dimensions(int q) { return q == 9 ? 2 : 3; }
PORTABLE int stencil_opposite(int q, int direction) { return q - 1 - direction; }

PORTABLE int stencil_velocity(int q, int direction, int axis) {
  /* D3Q19 is the cube of 27 without its corners. */
  const int without_corners = direction + 1 + (direction >= 1) + (direction >= 4) + (direction >= 5) +
                              (direction >= 14) + (direction >= 15) + (direction >= 18);
  const int in_cube = q == 27 ? direction : q == 9 ? direction + 9 : without_corners;
  return (axis == 0 ? in_cube : axis == 1 ? in_cube / 3 : in_cube / 9) % 3 - 1;
}

/* The inverse of stencil_velocity, for a velocity that the stencil has. */
PORTABLE int stencil_direction(int q, int x, int y, int z) {
  const int in_cube = 13 + x + 3 * y + 9 * z;
  if (q != 19) return q == 27 ? in_cube : in_cube - 9;
  return in_cube - 1 - (in_cube > 2) - (in_cube > 6) - (in_cube > 8) - (in_cube > 18) - (in_cube > 20) - (in_cube > 24);
}

/* Bit a is set where the direction moves along axis a. */
PORTABLE int stencil_axes(int q, int direction) {
  return (stencil_velocity(q, direction, 0) != 0) | (stencil_velocity(q, direction, 1) != 0) << 1 |
         (stencil_velocity(q, direction, 2) != 0) << 2;
}

PORTABLE double stencil_weight(int q, int direction) {
  const int axes = stencil_axes(q, direction), moving = (axes & 1) + (axes >> 1 & 1) + (axes >> 2);
  if (q == 19) return moving == 0 ? 1.0 / 3 : moving == 1 ? 1.0 / 18 : 1.0 / 36;
  const double rest = q == 9 ? 4.0 / 9 : 8.0 / 27;
  return rest * (moving == 0 ? 1.0 : moving == 1 ? 1.0 / 4 : moving == 2 ? 1.0 / 16 : 1.0 / 64);
}
