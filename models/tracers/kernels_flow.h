/* Interpolates the fluid's velocity at a tracer. */
#pragma once
#include <float.h>

#include "kernels/wall_sample.h"
#include "models/tracers/kernels_walls.h"

/* Reads the fluid's velocity at a cell of the block or of its halo. Returns false if the cell is solid. */
OPERATOR bool velocity_around(const TracerArguments *a, int x, int y, int z, float u[3]) {
  const LatticeView *view = &a->view;
  int at[3] = {x, y, z};
  const bool is_own = block_wrap_own(&view->block, at);
  const uint32_t cell = block_index(&view->block, at[0], at[1], at[2]);
  Moments m = fluid_moments(view, cell);
  if (!is_own && a->halo_rows) {
    const uint32_t row = a->halo_rows[halo_place(&view->block, at)];
    UNROLLED(k, NORMAL) m.of[k] = ((const scalar *)a->packed.column[k])[row];
  }
  const Flow flow = flow_of(m);
  const Relaxation r = bulk_relaxation_at(view, cell, view->features);
  u[2] = 0;
  FOR_EACH_AXIS(axis) u[axis] = mask_is_fluid(view->mask[cell]) ? (float)fluid_velocity(&flow, &r, axis) : 0;
  return mask_is_fluid(view->mask[cell]);
}

/* A tracer's cell, and that cell's sides. */
typedef struct {
  int at[3];
  bool is_linked;
  const Side *sides, *end;
} Home;

OPERATOR Home home_of(const LatticeView *view, const Tracer *tracer) {
  Home home = {{0}};
  UNROLLED(axis, 3) home.at[axis] = tracer->cell[axis] - view->block.first[axis];
  const uint32_t cell = block_index(&view->block, home.at[0], home.at[1], home.at[2]);
  home.is_linked = view->mask[cell] & MASK_LINKED;
  if (!home.is_linked) return home;
  const uint32_t linked = linked_index(&view->links, cell);
  home.sides = view->links.sides + view->links.first_side[linked];
  home.end = view->links.sides + view->links.first_side[linked + 1];
  return home;
}

OPERATOR const Side *side_towards(const Home *home, int axis, float sign) {
  for (const Side *side = home->sides; side < home->end; side++)
    if (side->face == 2 * axis + (sign > 0)) return side;
  return NULL;
}

OPERATOR void interpolate_in_open(const TracerArguments *a, const Home *home, const float offset[3], float u[3]) {
  UNROLLED(axis, 3) u[axis] = 0;
  UNROLLED(corner, 1 << D) {
    int at[3] = {home->at[0], home->at[1], home->at[2]};
    float share = 1, there[3];
    FOR_EACH_AXIS(axis) {
      at[axis] += corner >> axis & 1 ? (offset[axis] > 0 ? 1 : -1) : 0;
      share *= corner >> axis & 1 ? fabsf(offset[axis]) : 1 - fabsf(offset[axis]);
    }
    velocity_around(a, at[0], at[1], at[2], there);
    FOR_EACH_AXIS(axis) u[axis] += share * there[axis];
  }
}

/* Interpolates along each axis separately, towards the next cell or the boundary before it. */
OPERATOR void interpolate_by_walls(const TracerArguments *a, const Home *home, const float offset[3], float u[3]) {
  float here[3], there[3];
  velocity_around(a, home->at[0], home->at[1], home->at[2], here);
  UNROLLED(b, 3) u[b] = here[b];
  FOR_EACH_AXIS(axis) {
    const Side *side = side_towards(home, axis, offset[axis]);
    const int step = offset[axis] > 0 ? 1 : -1;
    float share = fabsf(offset[axis]);
    if (side) {
      const Link link = a->view.links.links[side->link];
      const Slip wall = wall_at(&a->view, link);
      share = fminf(share / fmaxf((float)link_distance(link), 0.25F), 2);
      UNROLLED(b, 3)
        there[b] = link.rule == RULE_WALL ? (float)wall.velocity[b] : link.rule == RULE_SLIP && b == axis ? 0 : here[b];
    } else {
      velocity_around(a, home->at[0] + (axis == 0) * step, home->at[1] + (axis == 1) * step,
                      home->at[2] + (axis == 2) * step, there);
    }
    FOR_EACH_AXIS(b) u[b] += share * (there[b] - here[b]);
  }
}

/* How the velocities along a wall and across it grow with the height, in creeping flow. The terms of the curvature are
 * those of a cylinder. */
OPERATOR float growth_along(float height, float curvature) { return height / (1 + curvature * height); }
OPERATOR float growth_across(float height, float curvature) {
  return height * height / (1 + 5.0F / 3 * curvature * height);
}

/* Reads a cell beside the tracer's. Beyond an open face of the domain the flow goes on unchanged, and beyond a slip
 * face it is mirrored. Returns false if there is no fluid. */
OPERATOR bool velocity_beside(const TracerArguments *a, const Home *home, const int step[3], float u[3]) {
  int at[3];
  float sign[3];
  UNROLLED(axis, 3) {
    const bool is_beyond = block_global_coordinate(&a->view.block, axis, home->at[axis] + step[axis]) < 0;
    const Side *side = is_beyond ? side_towards(home, axis, (float)step[axis]) : NULL;
    if (is_beyond && (!side || side->kind == SIDE_WALL)) return false;
    at[axis] = home->at[axis] + (is_beyond ? 0 : step[axis]);
    sign[axis] = side && side->kind == SIDE_MIRROR ? -1 : 1;
  }
  const bool is_fluid = velocity_around(a, at[0], at[1], at[2], u);
  UNROLLED(axis, 3) u[axis] *= sign[axis];
  return is_fluid;
}

/* Returns a cell's weight in a quadratic B-spline, and sets its gradient along the wall. */
OPERATOR float spline_weight(const int step[3], const float offset[3], const float normal[3], float gradient[3]) {
  float weight[3] = {1, 1, 1}, outwards = 0;
  FOR_EACH_AXIS(axis) {
    const float x = fminf(fmaxf(offset[axis], -0.5F), 0.5F), towards = 0.5F + (float)step[axis] * x;
    weight[axis] = step[axis] ? 0.5F * towards * towards : 0.75F - x * x;
    gradient[axis] = step[axis] ? (float)step[axis] * towards : -2 * x;
  }
  FOR_EACH_AXIS(axis) {
    gradient[axis] *= weight[(axis + 1) % 3] * weight[(axis + 2) % 3];
    outwards += gradient[axis] * normal[axis];
  }
  FOR_EACH_AXIS(axis) gradient[axis] -= outwards * normal[axis];
  return weight[0] * weight[1] * weight[2];
}

/* The velocity across a wall vanishes as the square of the height. A linear one would carry tracers into the wall, and
 * a fibre would catch ten times too many. So the factors of the two laws of growth are fitted to the cells around.
 * Close to the wall the cells' own velocity across it is mostly error, and continuity gives that factor instead: minus
 * half the divergence of the shear along the wall. */
OPERATOR void interpolate_over_wall(const TracerArguments *a, const Home *home, const Tracer *t, const SmoothWall *wall,
                                    const float offset[3], float u[3]) {
  const float curvature = fmaxf(wall->shape->total_curvature, 0);
  float normal[3], shear[3] = {0}, weight_gradient[3] = {0}, divergence = 0, across = 0;
  float along_weight = FLT_MIN, across_weight = FLT_MIN;
  const float height = fmaxf(height_over_wall(wall, t, offset, normal), 0);
  for (int cell = 0; cell < (D == 2 ? 9 : 27); cell++) {
    const int step[3] = {cell % 3 - 1, cell / 3 % 3 - 1, D == 2 ? 0 : cell / 9 - 1};
    const float centre[3] = {(float)step[0], (float)step[1], (float)step[2]};
    float own_normal[3], gradient[3], there[3], outwards = 0;
    const float own_height = height_over_wall(wall, t, centre, own_normal);
    if (own_height <= 0 || !velocity_beside(a, home, step, there)) continue;
    /* A cell counts the less the nearer it is to the wall, where its relative error is greatest. */
    const float weight = own_height * spline_weight(step, offset, normal, gradient),
                growth = growth_along(own_height, curvature);
    FOR_EACH_AXIS(axis) outwards += there[axis] * own_normal[axis];
    FOR_EACH_AXIS(axis) {
      const float along = there[axis] - outwards * own_normal[axis];
      shear[axis] += weight * along;
      divergence += own_height * gradient[axis] * along;
      weight_gradient[axis] += own_height * gradient[axis] * growth;
    }
    across += weight * outwards;
    along_weight += weight * growth;
    across_weight += weight * growth_across(own_height, curvature);
  }
  float tilt = 0;
  FOR_EACH_AXIS(axis) {
    shear[axis] /= along_weight;
    divergence -= shear[axis] * weight_gradient[axis];
    tilt += shear[axis] * normal[axis];
  }
  divergence = (divergence / along_weight - wall->shape->total_curvature * tilt) * (1 + curvature * height);
  const float nearness = fminf(WALL_LAYER - height, 1);
  across = (1 - nearness) * across / across_weight - nearness * 0.5F * divergence;
  UNROLLED(axis, 3)
    u[axis] = (shear[axis] - tilt * normal[axis]) * growth_along(height, curvature) +
              across * growth_across(height, curvature) * normal[axis];
}

OPERATOR void fluid_at(const TracerArguments *a, const Home *home, const float offset[3], float u[3]) {
  if (home->is_linked)
    interpolate_by_walls(a, home, offset, u);
  else
    interpolate_in_open(a, home, offset, u);
}
