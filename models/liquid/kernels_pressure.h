/* The pressure on the links from the gas. The plain rule holds the gas's pressure in the middle of each link. A wave
 * that is lower than a cell then feels no gravity, and a cell that is nearly empty has the inertia of a full one. Here
 * that pressure holds on the true surface, and the liquid's own gradient carries it from there to the link. */
#pragma once
#include "models/liquid/kernels_cells.h"

#define HEAD_WEIGHT R(0.01) /* of the hydrostatic gradient in the fit; the cells around have about 0.2 */
/* An empty cell adds this. It extrapolates far, and would otherwise return more sound than it gets. */
#define EMPTY_HEAD_WEIGHT R(0.1)

/* The excess density in the middle of a link c is level + slope.c. */
typedef struct {
  scalar level, slope[D];
} SurfacePressure;

/* Finds the point where the surface crosses the axis that is nearest to its normal. Where the cell has walls, that is
 * the vertical if the surface could be level. */
OPERATOR void find_surface_point(const LiquidArguments *a, const Site *s, scalar point[D]) {
  const scalar own = a->fill[s->cell];
  scalar fall[D] = {0};
  FOR_EACH_DIRECTION(i) {
    const scalar drop = is_free(s, i) ? weight(i) * (own - a->fill[neighbour_of(s, i)]) : 0;
    FOR_EACH_AXIS(axis) fall[axis] = add_signed(fall[axis], velocity(i, axis), drop);
  }
  int nearest = 0;
  scalar steepest = -1;
  FOR_EACH_AXIS(axis) {
    const bool is_upright = axis == a->up_axis && a->up_side && fall[axis] * R(a->up_side) >= 0;
    const scalar steepness = absolute(fall[axis]) * (is_upright ? R(1.5) : 1) + (is_upright ? R(0.01) : 0);
    if (steepness <= steepest) continue;
    steepest = steepness;
    nearest = axis;
  }
  FOR_EACH_AXIS(axis) {
    point[axis] = 0;
    if (axis != nearest) continue;
    const bool rises = fall[axis] == 0 ? a->up_side >= 0 : fall[axis] > 0;
    const bool has_lower = is_free(s, face_direction(2 * axis)), has_upper = is_free(s, face_direction(2 * axis + 1));
    const scalar lower = has_lower ? a->fill[neighbour_across(&s->around, 2 * axis)] : R(rises),
                 upper = has_upper ? a->fill[neighbour_across(&s->around, 2 * axis + 1)] : R(!rises);
    const scalar behind = rises ? lower : upper, ahead = rises ? upper : lower;
    point[axis] = R(rises ? 1 : -1) * (own - R(0.5) + own * ahead - (1 - own) * (1 - behind));
  }
}

/* Solves a symmetric system by Cramer's rule. */
OPERATOR void solve_symmetric(const scalar m[3][3], const scalar right[3], scalar solution[3]) {
  scalar cofactor[3][3];
  UNROLLED(i, 3)
    UNROLLED(k, 3)
      cofactor[i][k] = m[(i + 1) % 3][(k + 1) % 3] * m[(i + 2) % 3][(k + 2) % 3] -
                       m[(i + 1) % 3][(k + 2) % 3] * m[(i + 2) % 3][(k + 1) % 3];
  const scalar scale = reciprocal(m[0][0] * cofactor[0][0] + m[0][1] * cofactor[0][1] + m[0][2] * cofactor[0][2]);
  UNROLLED(i, 3)
    solution[i] = scale * (cofactor[i][0] * right[0] + cofactor[i][1] * right[1] + cofactor[i][2] * right[2]);
}

/* The gradient is fitted to the cells around by least squares. What they leave open is hydrostatic. A cell on a wall,
 * or one whose centre lies in the gas, does not count, or a thin film would amplify its own sound. */
OPERATOR SurfacePressure surface_pressure(const LiquidArguments *a, const Site *s, scalar on_surface) {
  scalar point[D], head[D], right[3] = {0}, beyond[3];
  const scalar held = HEAD_WEIGHT + EMPTY_HEAD_WEIGHT * positive_part(1 - 2 * a->fill[s->cell]);
  scalar m[3][3] = {{held, 0, 0}, {0, held, 0}, {0, 0, held}};
  find_surface_point(a, s, point);
  FOR_EACH_AXIS(axis) head[axis] = 3 * NUMBER(a->view.now->acceleration[axis]);
  FOR_EACH_DIRECTION(i) {
    if (!is_free(s, i)) continue;
    const uint32_t other = neighbour_of(s, i);
    const scalar share = weight(i) * positive_part(2 * a->fill[other] - 1);
    if (share == 0 || a->wet.role[other] & ROLE_LINKED) continue;
    scalar way[D];
    FOR_EACH_AXIS(axis) way[axis] = R(velocity(i, axis)) - point[axis];
    const scalar miss = load_moments(&a->view, other).of[DENSITY] - on_surface - dot(head, way);
    FOR_EACH_AXIS(axis) {
      right[axis] += share * way[axis] * miss;
      FOR_EACH_AXIS(b) m[axis][b] += share * way[axis] * way[b];
    }
  }
  solve_symmetric(m, right, beyond);
  SurfacePressure p = {on_surface};
  FOR_EACH_AXIS(axis) {
    p.level -= (head[axis] + beyond[axis]) * point[axis];
    p.slope[axis] = R(0.5) * (head[axis] + beyond[axis]);
  }
  return p;
}

/* A cell that is nearly empty or full sees too little of the surface, so it leans on the curvature of those around.
 * At a wall only those along it count, or the contact angle would be smoothed away. */
OPERATOR scalar mean_tension(const LiquidArguments *a, const Site *s) {
  scalar sum = 0, weights = 0;
  FOR_EACH_DIRECTION(i) {
    if ((i != REST && !is_free(s, i)) || kind_at(a, neighbour_of(s, i)) != KIND_INTERFACE) continue;
    if (i != REST && !is_free(s, opposite(i))) continue;
    const scalar fill = a->fill[neighbour_of(s, i)], mixed = fill * (1 - fill), share = weight(i) * (mixed + R(1e-5));
    sum += share * a->share[neighbour_of(s, i)];
    weights += share;
  }
  return weights > 0 ? sum / weights : 0;
}
