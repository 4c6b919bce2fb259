/* The directions and weights of the stencil that this translation unit is compiled for, which WHORL_Q selects. */
#pragma once
#include "base/real.h"
#include "lattice/stencil.h"

/* Q directions in D dimensions. REST is the direction that does not move. SHEARS counts the off-diagonal stresses. */
enum { Q = WHORL_Q, D = Q == 9 ? 2 : 3, REST = Q / 2, SHEARS = D == 2 ? 1 : 3 };

#define FOR_EACH_DIRECTION(i) UNROLLED(i, Q)
#define FOR_EACH_PAIR(i) UNROLLED(i, REST) /* i and opposite(i) cover every moving direction */
#define FOR_EACH_AXIS(a) UNROLLED(a, D)
#define FOR_EACH_SHEAR(s) UNROLLED(s, SHEARS)

OPERATOR int velocity(int i, int axis) { return stencil_velocity(Q, i, axis); }
OPERATOR int direction(int x, int y, int z) { return stencil_direction(Q, x, y, z); }
OPERATOR int opposite(int i) { return stencil_opposite(Q, i); }
/* Returns the direction that leaves a cell by a face: x-, x+, ... z+. */
OPERATOR int face_direction(int face) {
  const int side = face % 2 ? 1 : -1;
  return direction(face / 2 == 0 ? side : 0, face / 2 == 1 ? side : 0, face / 2 == 2 ? side : 0);
}
OPERATOR int lowest_bit(uint32_t bits) { return count_bits((bits & (0 - bits)) - 1); }
OPERATOR scalar weight(int i) { return R(stencil_weight(Q, i)); }

/* The off-diagonal entries of a symmetric tensor are in the order xy, xz, yz. */
OPERATOR int shear_row(int s) { return s == 2; }
OPERATOR int shear_column(int s) { return s == 0 ? 1 : D - 1; }
OPERATOR int shear_of(int a, int b) { return D == 2 ? 0 : a + b - 1; }

/* Returns c_i . v, where c_i is the lattice velocity of direction i. */
OPERATOR real project(int i, const real v[D]) {
  real sum = EMPTY_SUM;
  FOR_EACH_AXIS(a) sum = add_signed(sum, velocity(i, a), v[a]);
  return sum;
}

OPERATOR real dot(const real u[D], const real v[D]) {
  real sum = u[0] * v[0];
  UNROLLED(a, D - 1) sum = FMA(u[a + 1], v[a + 1], sum);
  return sum;
}
