/* Separates a boundary layer that the cells would keep attached.
 *
 * A real layer separates because its slowest fluid cannot climb a rising pressure. A wall cell holds only the mean of
 * that fluid and a much faster one, so it follows the wall round a sharp edge, or to the rear of a sphere. Where a
 * criterion says that the layer separates, the wall cell's fluid is therefore braked. The stream at the matching point
 * tells the pressure gradient: by continuity, at the height y it rises from the wall with the slope -(y / U) dU/ds. */
#pragma once
#include "base/real.h"
#include "models/wall_function/kernels.h"

/* The rates of braking in a step, over the speed. They were chosen on a 2D ramp and on a sphere. */
#define EDGE_GAIN R(6)
#define ROUND_GAIN R(3)
/* Stratford's (1959) layer separates at once where the slope at the matching point is 0.085. */
#define LEAST_EDGE_SLOPE R(0.05)
#define FULL_EDGE_SLOPE R(0.15)
/* On a smooth wall a turbulent layer separates where -(theta / U) dU/ds reaches this (Alber 1971). */
#define ALBER_LIMIT R(0.004)

/* Returns 0 below `low`, 1 above `high`, and a straight line between them. */
OPERATOR scalar ramp_between(scalar value, scalar low, scalar high) {
  return lesser(R(1), positive_part(value - low) * reciprocal(high - low));
}

/* Removes a vector's component along a wall's normal, and returns it. */
OPERATOR scalar remove_normal(const MatchingPoint *point, scalar v[D]) {
  scalar across = 0;
  FOR_EACH_AXIS(axis) across += v[axis] * R(point->normal[axis]);
  FOR_EACH_AXIS(axis) v[axis] -= across * R(point->normal[axis]);
  return across;
}

/* Adds a patch's share to its cell's brake: the direction in which the fluid is braked, times the rate. `u` is the
 * stream at the matching point. Behind an edge the brake acts only while that stream bends into the lee, so it holds
 * the Kutta condition. */
OPERATOR void add_brake(const MatchingPoint *point, const scalar u[D], scalar share, scalar brake[D]) {
  const Lee *lee = &point->lee;
  scalar sliding[D], away[D];
  FOR_EACH_AXIS(axis) {
    sliding[axis] = u[axis];
    away[axis] = -R(lee->edge_normal[axis]);
  }
  const scalar entering = positive_part(dot(u, away)), rising = remove_normal(point, sliding);
  remove_normal(point, away);
  const scalar per_speed = reciprocal(square_root(dot(sliding, sliding)) + R(1e-20)), slope = rising * per_speed;
  const scalar at_edge = R(lee->edge_share) * ramp_between(slope, LEAST_EDGE_SLOPE, FULL_EDGE_SLOPE) *
                         ramp_between(dot(sliding, away) * per_speed, R(ATTACHED_TURN), R(SEPARATED_TURN));
  const scalar on_round = R(lee->round_share) * ramp_between(slope * R(lee->thickness) * reciprocal(R(point->height)),
                                                             ALBER_LIMIT, R(2) * ALBER_LIMIT);
  FOR_EACH_AXIS(axis)
    brake[axis] += share * (EDGE_GAIN * at_edge * entering * away[axis] * reciprocal(dot(away, away) + R(1e-6)) +
                            ROUND_GAIN * on_round * sliding[axis]);
}

/* Finds the velocity that a brake takes in a step, implicitly. The backflow stays free. */
OPERATOR void braked_velocity(const scalar brake[D], const scalar u[D], scalar braked[D]) {
  const scalar rate = square_root(dot(brake, brake));
  const scalar stopped = positive_part(dot(u, brake)) * reciprocal(rate * (R(1) + rate) + R(1e-20));
  FOR_EACH_AXIS(axis) braked[axis] = stopped * brake[axis];
}
