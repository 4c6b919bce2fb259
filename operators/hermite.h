/* Populations from their Hermite series, to third order:
 *   f_i = w_i (rho + 3 H1.a1 + 9/2 H2:a2 + 9/2 H3:a3),
 * where a3 follows from the lower orders by the recursion of Malaspinas (2015):
 *   a_abc = u_a a_bc + u_b a_ac + u_c a_ab - 2 u_a u_b u_c. */
#pragma once
#include "operators/moments.h"

typedef struct {
  real excess, velocity[D];
  real normal[D], shear[SHEARS]; /* a2, which includes u u */
} Hermite;

/* Returns the coefficients of the flow's equilibrium plus the fraction `keep` of its non-equilibrium stress. */
OPERATOR Hermite hermite_of(const Flow *flow, real keep) {
  Hermite h;
  h.excess = flow->excess;
  FOR_EACH_AXIS(a) {
    h.velocity[a] = flow->velocity[a];
    h.normal[a] = FMA(keep, flow->normal[a], flow->velocity[a] * flow->velocity[a]);
  }
  FOR_EACH_SHEAR(s) {
    h.shear[s] = FMA(keep, flow->shear[s], flow->velocity[shear_row(s)] * flow->velocity[shear_column(s)]);
  }
  return h;
}

/* Returns the coefficients of the mirrored flow. Bit a of `axes` reflects it in the plane normal to axis a. */
OPERATOR Hermite hermite_mirrored(Hermite h, int axes) {
  FOR_EACH_AXIS(a) h.velocity[a] = axes >> a & 1 ? -h.velocity[a] : h.velocity[a];
  FOR_EACH_SHEAR(s) h.shear[s] = ((axes >> shear_row(s)) ^ (axes >> shear_column(s))) & 1 ? -h.shear[s] : h.shear[s];
  return h;
}

/* Returns the third-order coefficient a_abb. */
OPERATOR real third_order(const Hermite *h, int a, int b) {
  const real twice = h->velocity[b] + h->velocity[b];
  return FMA(h->velocity[a], FMA(-twice, h->velocity[b], h->normal[b]), twice * h->shear[shear_of(a, b)]);
}

/* Returns the coefficient with the given orders along x, y and z. Each is at most 2, and their sum at most 3. */
OPERATOR real coefficient(const Hermite *h, int x, int y, int z) {
  const int order = x + y + z, single = x == 1 ? 0 : y == 1 ? 1 : D - 1, twofold = x == 2 ? 0 : y == 2 ? 1 : D - 1;
  const bool repeated = x == 2 || y == 2 || z == 2;
  if (order <= 1) return order == 0 ? h->excess : h->velocity[single];
  if (order == 2) return repeated ? h->normal[twofold] : h->shear[shear_of(single, z ? 2 : 1)];
  if (repeated) return third_order(h, single, twofold);
  const real xy = FMA(-h->velocity[0], h->velocity[1] + h->velocity[1], h->shear[0]);
  return FMA(xy, h->velocity[D - 1],
             FMA(h->shear[shear_of(0, 2)], h->velocity[1], h->shear[shear_of(1, 2)] * h->velocity[0]));
}

/* Sums the D1Q3 series in place. On entry the line holds the coefficients of order 0 to `order`, and on return the
 * populations with velocities -1, 0 and 1. */
OPERATOR void expand_line(real *line, int stride, int order) {
  const real zeroth = line[0], sixth = zeroth * R(1.0 / 6);
  const real even = order >= 2 ? FMA(R(0.5), line[stride + stride], sixth) : sixth;
  line[0] = order >= 1 ? FMA(R(-0.5), line[stride], even) : even;
  line[stride + stride] = order >= 1 ? FMA(R(0.5), line[stride], even) : even;
  line[stride] = FMA(R(-2), even, zeroth);
}

/* Puts the coefficient of orders x, y and z in a[x + 3 y + 9 z]. Coefficients above third order are set to zero. */
OPERATOR void list_coefficients(const Hermite *h, real a[Q]) {
  FOR_EACH_DIRECTION(i) {
    const int x = i % 3, y = i / 3 % 3, z = i / 9;
    a[i] = x + y + z <= 3 ? coefficient(h, x, y, z) : EMPTY_SUM;
  }
}

/* D2Q9 and D3Q27 are products of D1Q3, so the series is summed one axis at a time, in place. */
OPERATOR void expand_product(real f[Q], int order) {
  UNROLLED(line, Q / 3) {
    if (line % 3 + line / 3 <= order) expand_line(f + line + line + line, 1, order - line % 3 - line / 3);
  }
  UNROLLED(line, Q / 3) expand_line(&f[line % 3 + line / 3 * 9], 3, order - line / 3);
  UNROLLED(line, D == 3 ? 9 : 0) expand_line(f + line, Q / 3, 2);
}

/* On D3Q19 the polynomials of a_abb and a_acc are not orthogonal. Their dual basis puts each a_abb only on the four
 * diagonal (edge) directions of the plane ab, and its negative on the two axial (face) directions along a. This
 * function returns the odd part of an edge population, per unit of c_a. */
OPERATOR real edge_flux(const Hermite *h, int a, int b) {
  return FMA(R(0.25), third_order(h, a, b), R(1.0 / 12) * h->velocity[a]);
}

/* Sums the series on D3Q19. The plain series puts -a_cc / 6 into the fourth moment of the plane ab. The u_c^2 part of
 * that term drives a spurious secondary flow in a duct, and is left out (Bauer, Silva and Rüde 2020). The stress part
 * is retained, because it makes the viscosity isotropic. */
OPERATOR void expand_d3q19(const Hermite *h, real f[Q]) {
  const real trace = h->normal[0] + h->normal[1] + h->normal[D - 1];
  real stress[D];
  FOR_EACH_AXIS(a) stress[a] = FMA(-h->velocity[a], h->velocity[a], h->normal[a]);
  const real on_edge = R(1.0 / 36) * h->excess;
  const real on_face =
      FMA(R(1.0 / 12), stress[0] + stress[1] + stress[D - 1], FMA(R(-1.0 / 6), trace, on_edge + on_edge));
  f[REST] = FMA(R(-2), on_face, FMA(R(-2.0 / 3), trace, R(16) * on_edge));
  FOR_EACH_PAIR(i) {
    const int axes = stencil_axes(Q, i), a = axes & 1 ? 0 : axes & 2 ? 1 : D - 1, b = axes & 4 ? D - 1 : axes >> 1;
    real even, odd;
    if (a == b) {
      const real edges = edge_flux(h, a, (a + 1) % D) + edge_flux(h, a, (a + 2) % D);
      even = FMA(R(1.0 / 3), h->normal[a], FMA(R(-1.0 / 12), stress[a], on_face));
      odd = add_signed(EMPTY_SUM, velocity(i, a), FMA(R(-2), edges, R(0.5) * h->velocity[a]));
    } else {
      const scalar sign = R(velocity(i, a) * velocity(i, b));
      even =
          FMA(R(0.25) * sign, h->shear[shear_of(a, b)],
              FMA(R(1.0 / 12), h->normal[a] + h->normal[b], FMA(R(-1.0 / 24), stress[(D + D - a - b) % D], on_edge)));
      odd = add_signed(add_signed(EMPTY_SUM, velocity(i, a), edge_flux(h, a, b)), velocity(i, b), edge_flux(h, b, a));
    }
    f[i] = even + odd;
    f[opposite(i)] = even - odd;
  }
}

OPERATOR void hermite_expand(const Hermite *h, real f[Q]) {
  if (Q == 19) return expand_d3q19(h, f);
  list_coefficients(h, f);
  expand_product(f, 3);
}
