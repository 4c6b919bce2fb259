/* The moments of a cell's populations. Populations are always stored minus their weights, which keeps fp32 accurate.
 *
 * The second moment is stored without its trace: the regularised collision discards the trace, and the viscous stress
 * does not contain it. That leaves nine moments in 3D and five in 2D. */
#pragma once
#include "operators/directions.h"

enum {
  DENSITY = 0,            /* rho - 1 */
  MOMENTUM = 1,           /* sum of c_a f */
  NORMAL = MOMENTUM + D,  /* sum of (c_a^2 - c_last^2) f, for all axes but the last */
  SHEAR = NORMAL + D - 1, /* sum of c_a c_b f */
  MOMENTS = SHEAR + SHEARS
};

typedef struct {
  real of[MOMENTS];
} Moments;

/* Sums over the populations that share one c_z. A sweep along z meets a cell's three layers one at a time. */
typedef struct {
  real all, x, y, xx, yy, xy;
} Layer;

OPERATOR Layer layer_sums(const real f[Q], int z) {
  const real east = f[direction(1, 0, z)], west = f[direction(-1, 0, z)];
  const real north = f[direction(0, 1, z)], south = f[direction(0, -1, z)];
  Layer layer = {f[direction(0, 0, z)], east - west, north - south, east + west, north + south, EMPTY_SUM};
  layer.all += layer.xx + layer.yy;
  if (Q == 19 && z != 0) return layer;
  const real north_east = f[direction(1, 1, z)], south_west = f[direction(-1, -1, z)];
  const real south_east = f[direction(1, -1, z)], north_west = f[direction(-1, 1, z)];
  const real rising = north_east + south_west, falling = south_east + north_west, diagonal = rising + falling;
  const real along_rising = north_east - south_west, along_falling = south_east - north_west;
  layer.all += diagonal;
  layer.x += along_rising + along_falling;
  layer.y += along_rising - along_falling;
  layer.xx += diagonal;
  layer.yy += diagonal;
  layer.xy = rising - falling;
  return layer;
}

OPERATOR Moments no_moments(void) {
  Moments m;
  UNROLLED(k, MOMENTS) m.of[k] = EMPTY_SUM;
  return m;
}

OPERATOR Moments add_layer(Moments m, Layer layer, int z) {
  m.of[DENSITY] += layer.all;
  m.of[MOMENTUM] += layer.x;
  m.of[MOMENTUM + 1] += layer.y;
  if (Q != 19 || z == 0) m.of[SHEAR] += layer.xy;
  if (D == 2) {
    m.of[NORMAL] += layer.xx - layer.yy;
    return m;
  }
  m.of[NORMAL] += z ? layer.xx - layer.all : layer.xx;
  m.of[NORMAL + D - 2] += z ? layer.yy - layer.all : layer.yy;
  m.of[MOMENTUM + D - 1] = add_signed(m.of[MOMENTUM + D - 1], z, layer.all);
  m.of[SHEAR + shear_of(0, 2)] = add_signed(m.of[SHEAR + shear_of(0, 2)], z, layer.x);
  m.of[SHEAR + shear_of(1, 2)] = add_signed(m.of[SHEAR + shear_of(1, 2)], z, layer.y);
  return m;
}

/* The tiled sweeps add the layers in this same order, so a cell's moments have the same bits in every sweep. */
OPERATOR Moments moments_of(const real f[Q]) {
  Moments m = no_moments();
  if (D == 3) m = add_layer(m, layer_sums(f, 1), 1);
  m = add_layer(m, layer_sums(f, 0), 0);
  if (D == 3) m = add_layer(m, layer_sums(f, -1), -1);
  return m;
}

/* The moments as physical quantities, in lattice units. The fluid is incompressible (He and Luo 1997): its density is
 * 1, so momentum equals velocity. The sum of the populations only gives the pressure, p = excess / 3. */
typedef struct {
  real excess; /* rho - 1 */
  union {
    real momentum[D], velocity[D];
  };
  real normal[D], shear[SHEARS]; /* the traceless part of the second moment, less its equilibrium u u */
} Flow;

OPERATOR Flow flow_of(Moments m) {
  Flow flow;
  flow.excess = m.of[DENSITY];
  FOR_EACH_AXIS(a) flow.velocity[a] = m.of[MOMENTUM + a];
  const real last = flow.velocity[D - 1] * flow.velocity[D - 1];
  real sum = EMPTY_SUM;
  UNROLLED(a, D - 1) {
    flow.normal[a] = FMA(-flow.velocity[a], flow.velocity[a], m.of[NORMAL + a] + last);
    sum += flow.normal[a];
  }
  flow.normal[D - 1] = sum * R(-1.0 / D);
  UNROLLED(a, D - 1) flow.normal[a] += flow.normal[D - 1];
  FOR_EACH_SHEAR(s) {
    flow.shear[s] = FMA(-flow.velocity[shear_row(s)], flow.velocity[shear_column(s)], m.of[SHEAR + s]);
  }
  return flow;
}

/* Returns P:P, where P is the non-equilibrium stress. */
OPERATOR real stress_squared(const Flow *flow) {
  real off_diagonal = flow->shear[0] * flow->shear[0];
  UNROLLED(s, SHEARS - 1) off_diagonal = FMA(flow->shear[s + 1], flow->shear[s + 1], off_diagonal);
  return FMA(R(2), off_diagonal, dot(flow->normal, flow->normal));
}

/* Returns the determinant of the stress as a 3 x 3 tensor, which is zero in a 2D flow. */
OPERATOR real stress_determinant(const Flow *flow) {
  if (D == 2) return to_real(0);
  const real xy = flow->shear[0], xz = flow->shear[shear_of(0, 2)], yz = flow->shear[shear_of(1, 2)];
  const real *n = flow->normal;
  return FMA(n[0], FMA(n[1], n[D - 1], -yz * yz), FMA(xy, FMA(xz + xz, yz, -xy * n[D - 1]), -xz * xz * n[1]));
}
