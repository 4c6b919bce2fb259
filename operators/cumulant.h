/* The cumulant collision (Geier, Schönherr, Pasquali and Krafczyk 2015), with every rate but the viscous one at 1.
 *
 * The cumulants above the second then vanish, so a cell leaves with the moments of a Gaussian. The Hermite series is
 * that of the regularised collision, continued to the highest order that the lattice holds by Isserlis's (1918) rule
 *   a(n + e_a) = u_a a(n) + sum over b of n_b S_ab a(n - e_b),   with S = a2 - u u.
 * D3Q19 cannot hold the higher orders, so it gets the regularised series. */
#pragma once
#include "operators/regularized.h"

/* The coefficient of orders x, y and z has the index x + 3 y + 9 z, as in list_coefficients. */
OPERATOR int order_stride(int axis) { return axis == 0 ? 1 : axis == 1 ? 3 : 9; }
OPERATOR int order_along(int i, int axis) { return i / order_stride(axis) % 3; }

/* Returns S_ab = a2_ab - u_a u_b. */
OPERATOR real covariance(const Hermite *h, int a, int b) {
  const real second = a == b ? h->normal[a] : h->shear[shear_of(a, b)];
  return FMA(-h->velocity[a < b ? a : b], h->velocity[a < b ? b : a], second);
}

OPERATOR void cumulant_expand(const Hermite *h, real f[Q]) {
  if (Q == 19) return hermite_expand(h, f);
  list_coefficients(h, f);
  FOR_EACH_DIRECTION(i) {
    const int x = order_along(i, 0), y = order_along(i, 1), z = order_along(i, 2);
    if (x + y + z <= 3) continue;
    /* The recursion runs along an axis of order 1 if there is one, since that gives the fewest terms. */
    const int a = x == 1 ? 0 : y == 1 ? 1 : z == 1 ? D - 1 : x ? 0 : 1, n = i - order_stride(a);
    f[i] = h->velocity[a] * f[n];
    FOR_EACH_AXIS(b)
      if (order_along(n, b)) f[i] = FMA(R(order_along(n, b)) * covariance(h, a, b), f[n - order_stride(b)], f[i]);
  }
  expand_product(f, 2 * D);
}

OPERATOR void collide_cumulant(real f[Q], const Flow *flow, const Relaxation *r) {
  const Hermite relaxed = relax_regularized(flow, r);
  cumulant_expand(&relaxed, f);
}

/* Computes the populations from relaxed moments, for the cumulant or the regularised collision. */
OPERATOR void expand_relaxed(bool cumulant, const Hermite *h, real f[Q]) {
  if (cumulant)
    cumulant_expand(h, f);
  else
    hermite_expand(h, f);
}
