/* The pressure of surface tension. A plane is placed in each cell around, and a paraboloid is fitted through them
 * (Lehmann and Gekle 2022). At a wall the normal is set by the contact angle (Bogner, Rüde and Harting 2016). */
#pragma once
#include "models/liquid/kernels_cells.h"

#define MOST_CURVATURE R(1) /* in 1 / cells */
enum { FIT_TERMS = D == 2 ? 3 : 6 };

/* Returns the root of a cubic in the form of Scardovelli and Zaleski (2000). */
OPERATOR scalar cubic_root(scalar p, scalar q) {
  const scalar root = square_root(p), angle = acosf(between(-1, q * reciprocal(p * root), 1)) * R(1.0 / 3);
  /* The angle is below 1.05, where these series are enough. */
  const scalar square = angle * angle,
               sine = angle * (1 - square * (R(1.0 / 6) - square * (R(1.0 / 120) - square / 5040)));
  return root * (R(1.7320508) * sine - square_root(1 - sine * sine));
}

/* A normal's components in rising order, scaled to a sum of 1, and the sum that they had. */
typedef struct {
  scalar m1, m2, m3, sum;
} Slopes;

OPERATOR Slopes slopes_of(const scalar normal[D]) {
  const scalar x = absolute(normal[0]), y = absolute(normal[1]), z = D == 3 ? absolute(normal[D - 1]) : 0;
  const scalar sum = x + y + z, least = lesser(lesser(x, y), z) / sum, most = greater(greater(x, y), z) / sum;
  const Slopes slopes = {least, positive_part(1 - least - most), most, sum};
  return slopes;
}

/* Returns how far from a cell's centre the plane lies that leaves `fill` behind it (Scardovelli and Zaleski 2000). */
OPERATOR scalar plane_offset(const Slopes *s, scalar fill) {
  const scalar v = lesser(fill, 1 - fill), m1 = s->m1, m2 = s->m2, m3 = s->m3, m12 = m1 + m2;
  const scalar v1 = m1 * m1 * reciprocal(greater(6 * m2 * m3, R(1e-12))), v2 = v1 + (m2 - m1) / (2 * m3);
  const scalar v3 =
      m3 < m12 ? (m3 * m3 * (3 * m12 - m3) + m1 * m1 * (m1 - 3 * m3) + m2 * m2 * (m2 - 3 * m3)) / (6 * m1 * m2 * m3)
               : m12 / (2 * m3);
  scalar alpha = m3 * v + m12 / 2;
  if (v < v1)
    alpha = cbrtf(6 * m1 * m2 * m3 * v);
  else if (v < v2)
    alpha = (m1 + square_root(m1 * m1 + 8 * m2 * m3 * (v - v1))) / 2;
  else if (v < v3 && m1 > R(1e-3))
    alpha = m12 + cubic_root(2 * m1 * m2, R(1.5) * m1 * m2 * (m12 - 2 * m3 * v));
  else if (v >= v3 && m3 < m12)
    alpha = R(0.5) + cubic_root(m1 * (m2 + m3) + m2 * m3 - R(0.25), R(1.5) * m1 * m2 * m3 * (R(0.5) - v));
  return (fill < R(0.5) ? alpha - R(0.5) : R(0.5) - alpha) * s->sum;
}

/* Finds the normal that points into the gas. Returns false if the cell has none. */
OPERATOR bool tension_normal(const LiquidArguments *a, const Site *s, scalar normal[D]) {
  const scalar own = a->fill[s->cell];
  scalar wall[D] = {0};
  FOR_EACH_AXIS(axis) normal[axis] = 0;
  FOR_EACH_DIRECTION(i) {
    if (i == REST) continue;
    const bool is_open = is_free(s, i);
    const scalar fall = is_open ? own - a->fill[neighbour_of(s, i)] : 0;
    FOR_EACH_AXIS(axis) {
      normal[axis] = add_signed(normal[axis], velocity(i, axis), weight(i) * fall);
      if (s->moving.cut >> i & 1) wall[axis] = add_signed(wall[axis], -velocity(i, axis), weight(i));
    }
  }
  if (s->fixed.cut && !s->moving.cut)
    FOR_EACH_AXIS(axis) wall[axis] = a->walls[s->linked].normal[0][axis];
  normalise(wall);
  if (dot(wall, wall) > 0) {
    remove_component(wall, normal);
    normalise(normal);
    FOR_EACH_AXIS(axis) normal[axis] = a->contact_sine * normal[axis] + a->contact_cosine * wall[axis];
  }
  normalise(normal);
  return dot(normal, normal) > 0;
}

/* The equations of a least-squares fit, with their right side in the last column. Only the upper triangle is used. */
typedef struct {
  scalar of[FIT_TERMS][FIT_TERMS + 1];
} Fit;

OPERATOR void fit_add(Fit *fit, const scalar terms[FIT_TERMS + 1], scalar share) {
  UNROLLED(row, FIT_TERMS)
    UNROLLED(column, FIT_TERMS + 1)
      if (column >= row) fit->of[row][column] += share * terms[row] * terms[column];
}

OPERATOR void fit_solve(Fit *fit, scalar solution[FIT_TERMS]) {
  UNROLLED(pivot, FIT_TERMS)
    UNROLLED(row, FIT_TERMS) {
      if (row <= pivot) continue;
      const scalar factor = fit->of[pivot][row] * reciprocal(fit->of[pivot][pivot]);
      UNROLLED(column, FIT_TERMS + 1)
        if (column >= row) fit->of[row][column] -= factor * fit->of[pivot][column];
    }
  UNROLLED(k, FIT_TERMS) {
    const int row = FIT_TERMS - 1 - k;
    scalar rest = fit->of[row][FIT_TERMS];
    UNROLLED(column, FIT_TERMS)
      if (column > row) rest -= fit->of[row][column] * solution[column];
    solution[row] = rest * reciprocal(fit->of[row][row]);
  }
}

/* Two directions at right angles to a normal (Duff and others 2017). In 2D the second is zero. */
OPERATOR void tangents_of(const scalar n[D], scalar first[D], scalar second[D]) {
  const scalar z = n[D - 1], sign = z < 0 ? -1 : 1, k = -reciprocal(sign + z), xy = n[0] * n[1] * k;
  const scalar along[2][3] = {{1 + sign * n[0] * n[0] * k, sign * xy, -sign * n[0]},
                              {xy, sign + n[1] * n[1] * k, -n[1]}};
  FOR_EACH_AXIS(axis) {
    first[axis] = D == 3 ? along[0][axis] : axis ? n[0] : -n[1];
    second[axis] = D == 3 ? along[1][axis] : 0;
  }
}

/* Fits z = c0 + c1 x + c2 x^2 + c3 y + c4 y^2 + c5 x y, with z along the normal. Returns the sum of its two curvatures,
 * which is positive on a drop. */
OPERATOR scalar fitted_curvature(const LiquidArguments *a, const Site *s, const scalar normal[D]) {
  const Slopes slopes = slopes_of(normal);
  scalar first[D], second[D], c[FIT_TERMS];
  tangents_of(normal, first, second);
  Fit fit = {{{0}}};
  /* These make a fit through too few points flat. */
  UNROLLED(k, FIT_TERMS) fit.of[k][k] = k ? R(3e-4) : R(1e-9);
  for (int i = 0; i < Q; i++) {
    if (i != REST && !is_free(s, i)) continue;
    const scalar fill = a->fill[neighbour_of(s, i)];
    if (!(fill > 0 && fill < 1)) continue;
    scalar link[D];
    FOR_EACH_AXIS(axis) link[axis] = R(velocity(i, axis));
    const scalar x = dot(link, first), y = dot(link, second), all[6] = {1, x, x * x, y, y * y, x * y};
    scalar terms[FIT_TERMS + 1];
    UNROLLED(k, FIT_TERMS) terms[k] = all[k];
    terms[FIT_TERMS] = dot(link, normal) + plane_offset(&slopes, fill);
    fit_add(&fit, terms, fill * (1 - fill));
  }
  fit_solve(&fit, c);
  const scalar zx = c[1], zxx = 2 * c[2], zy = D == 3 ? c[3 % FIT_TERMS] : 0, zyy = D == 3 ? 2 * c[4 % FIT_TERMS] : 0,
               zxy = D == 3 ? c[5 % FIT_TERMS] : 0, stretch = 1 + zx * zx + zy * zy;
  return (2 * zxy * zx * zy - zxx * (1 + zy * zy) - zyy * (1 + zx * zx)) * reciprocal(stretch * square_root(stretch));
}

OPERATOR void tension_of_cell(const LiquidArguments *a, size_t item) {
  const uint32_t cell = a->listed[item];
  if (kind_at(a, cell) != KIND_INTERFACE) return;
  const Site s = site_of(a, cell);
  scalar normal[D];
  const scalar curvature = tension_normal(a, &s, normal) ? fitted_curvature(a, &s, normal) : 0;
  a->share[cell] = 3 * a->tension * between(-MOST_CURVATURE, curvature, MOST_CURVATURE);
}
PARALLEL_FOR_HEAVY(find_tension, LiquidArguments, tension_of_cell)
