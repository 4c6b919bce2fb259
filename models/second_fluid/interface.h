/* The shape of the interface. It is found from the signed distance, which varies linearly where the share is steep
 * (Jain 2022). */
#pragma once
#include "models/second_fluid/kernels.h"
#include "operators/moments.h"

/* Within this of 0 or 1, a share counts as a pure fluid. So the compression of a fluid changes none of its
 * properties. */
#define PURE_MARGIN 0.05
#define MIXED_DISTANCE (3.3 * INTERFACE_SCALE) /* a little beyond the distance at that share */
#define LEAST_SHARE 1e-4                       /* the distance levels off here */
/* The distance has a slope of 1 at an interface. A gentle one is only compression, and must not be steepened into a
 * drop. */
#define GENTLE_SLOPE 0.2
#define STEEP_SLOPE 0.5
#define MOST_CURVATURE 1.0

typedef struct {
  real normal[D]; /* into the second fluid; zero where the distance has a gentle slope */
  real curvature; /* positive on a drop of the second fluid; exactly 0 only amid cells of one pure fluid */
} Interface;

OPERATOR bool is_zero(real value) {
  bool all = true;
  UNROLLED(lane, LANES) all &= LANE(value, lane) == 0;
  return all;
}

OPERATOR real clamp_to_unit(real value) { return lesser(positive_part(value), to_real(1)); }

/* Returns INTERFACE_SCALE ln(share / (1 - share)). The logarithm is 16 artanh(z) of the eighth root, which is quick on
 * vectors and has the same bits on every CPU. */
OPERATOR real distance_of(real share) {
  const real ratio = (positive_part(share) + R(LEAST_SHARE)) * reciprocal(positive_part(R(1) - share) + R(LEAST_SHARE));
  const real root = square_root(square_root(square_root(ratio)));
  const real z = (root - R(1)) * reciprocal(root + R(1)), square = z * z;
  const real series = FMA(square, FMA(square, FMA(square, R(1.0 / 7), R(1.0 / 5)), R(1.0 / 3)), R(1));
  return R(16 * INTERFACE_SCALE) * z * series;
}

/* `distance` is that of the cell in each direction. The lattice's weights give isotropic derivatives: the moments of
 * w_i (d_i - d) are a sixth of the Laplacian, a third of the gradient and a ninth of the Hessian. */
OPERATOR Interface interface_of(const real distance[Q]) {
  real weighted[Q], least = distance[REST], most = least;
  FOR_EACH_DIRECTION(i) {
    least = lesser(least, distance[i]);
    most = greater(most, distance[i]);
  }
  const real is_mixed = clamp_to_unit(R(100) * lesser(R(MIXED_DISTANCE) - least, R(MIXED_DISTANCE) + most));
  Interface found = {{to_real(0)}, to_real(0)};
  if (is_zero(is_mixed + (most - least))) return found; /* as most cells do */
  FOR_EACH_DIRECTION(i) weighted[i] = weight(i) * (distance[i] - distance[REST]);
  const Moments m = moments_of(weighted);
  const real slope = R(3) * square_root(dot(m.of + MOMENTUM, m.of + MOMENTUM));
  const real inverse = reciprocal(greater(slope, to_real(R(GENTLE_SLOPE))));
  const real steepness = clamp_to_unit((slope - R(GENTLE_SLOPE)) * R(1 / (STEEP_SLOPE - GENTLE_SLOPE)));
  real n[D], along_normal = EMPTY_SUM;
  FOR_EACH_AXIS(a) n[a] = R(3) * inverse * m.of[MOMENTUM + a];
  /* The curvature is (n.H.n - tr H) / slope. This sum is n.H.n / 9 for the traceless part of the Hessian H. */
  UNROLLED(a, D - 1) along_normal = FMA(FMA(n[a], n[a], R(-1.0 / D)), m.of[NORMAL + a], along_normal);
  FOR_EACH_SHEAR(s) along_normal = FMA(R(2) * n[shear_row(s)] * n[shear_column(s)], m.of[SHEAR + s], along_normal);
  const real curvature = inverse * FMA(R(9), along_normal, R(6.0 / D - 6) * m.of[DENSITY]);
  /* If the centre of curvature is nearer than the interface should be, this is a speck that has none. It diffuses. */
  const real has_interface = clamp_to_unit(FMA(distance[REST] * curvature, R(4.0 / (D - 1)), R(5)));
  FOR_EACH_AXIS(a) found.normal[a] = steepness * has_interface * n[a];
  found.curvature =
      is_mixed * (lesser(greater(curvature, to_real(R(-MOST_CURVATURE))), to_real(R(MOST_CURVATURE))) + R(1e-20));
  return found;
}
