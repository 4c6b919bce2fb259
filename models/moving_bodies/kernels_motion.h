/* The body's motion as a cell sees it, and the flow beside its surface. */
#pragma once
#include "kernels/link_rules.h"
#include "models/moving_bodies/kernels_cells.h"

OPERATOR uint32_t cell_along(const BodyArguments *a, const WindowCell *w, int i) {
  return block_index(&a->view.block, w->at[0] + velocity(i, 0), w->at[1] + velocity(i, 1), w->at[2] + velocity(i, 2));
}

#define FOR_EACH_BIT(i, bits)                                                                                          \
  for (uint32_t left = (bits), (i); (i) = (uint32_t)lowest_bit(left), left; left &= left - 1)

OPERATOR void cross_product(const float u[3], const float v[3], float product[3]) {
  UNROLLED(a, 3) product[a] = u[(a + 1) % 3] * v[(a + 2) % 3] - u[(a + 2) % 3] * v[(a + 1) % 3];
}

OPERATOR void remove_along(const float normal[3], float v[3]) {
  const float across = slope(normal, v);
  UNROLLED(a, 3) v[a] -= across * normal[a];
}

/* Finds the arm and the body's velocity at the share `q` of a cell's link `i`. */
OPERATOR void body_motion_at(const BodyArguments *a, const WindowCell *w, int i, float q, float arm[3], float u[3]) {
  UNROLLED(axis, 3) arm[axis] = (float)w->from_anchor[axis] - a->now.pivot[axis] + q * (float)velocity(i, axis);
  cross_product(a->spin, arm, u);
  UNROLLED(axis, 3) u[axis] += a->velocity[axis];
}

/* Finds the normal of the facet that a link meets. It points against the link. */
OPERATOR void link_normal(const BodyArguments *a, const BodyCell *cell, int i, float normal[3]) {
  to_lattice_frame(&a->now, a->bins.facets[a->bins.lists[cell->first + hit_facet(cell->hits[i])]].height, normal);
  const float sign = project(i, normal) > 0 ? -1.0F : 1.0F;
  UNROLLED(axis, 3) normal[axis] *= sign;
}

/* Finds the fluid's velocity relative to the body, at the share `q` of a link. */
OPERATOR void relative_velocity(const BodyArguments *a, const WindowCell *w, int i, float q, const Flow *flow,
                                float u[3]) {
  float arm[3];
  body_motion_at(a, w, i, q, arm, u);
  UNROLLED(axis, 3) u[axis] = axis < D ? flow->velocity[axis % D] - u[axis] : 0;
}

/* The mean flow of the neighbours that lie along a normal, with its velocity relative to the body. */
typedef struct {
  Flow flow;
  float rise; /* how much higher they lie than the cell; 0 if all their links are `closed` */
} FlowBeyond;

OPERATOR FlowBeyond flow_beyond(const BodyArguments *a, const WindowCell *w, const float normal[3], uint32_t closed) {
  FlowBeyond beyond = {{0}};
  Flow *flow = &beyond.flow;
  float total = 0;
  uint32_t facing = 0;
  FOR_EACH_DIRECTION(i) {
    const float rise = project(i, normal);
    facing |= (uint32_t)(rise > 0 && rise * rise > 0.4F * (float)count_bits((uint32_t)stencil_axes(Q, i))) << i;
  }
  FOR_EACH_BIT(bit, facing & ~closed) {
    const int i = (int)bit;
    const float rise = project(i, normal),
                share = rise * rise / (float)count_bits((uint32_t)stencil_axes(Q, i)) - 0.399F;
    const Flow other = flow_of(load_moments(&a->view, cell_along(a, w, i)));
    float u[3];
    relative_velocity(a, w, i, 1, &other, u);
    flow->excess += share * other.excess;
    FOR_EACH_AXIS(axis) flow->velocity[axis] += share * u[axis];
    FOR_EACH_AXIS(axis) flow->normal[axis] += share * other.normal[axis];
    FOR_EACH_SHEAR(s) flow->shear[s] += share * other.shear[s];
    beyond.rise += share * rise;
    total += share;
  }
  const float mean = total > 0 ? 1 / total : 0;
  flow->excess *= mean;
  FOR_EACH_AXIS(axis) flow->velocity[axis] *= mean;
  FOR_EACH_AXIS(axis) flow->normal[axis] *= mean;
  FOR_EACH_SHEAR(s) flow->shear[s] *= mean;
  beyond.rise *= mean;
  return beyond;
}

/* Returns the moments of a flow whose velocity is given relative to the body. */
OPERATOR Moments moving_with_body(const BodyArguments *a, const WindowCell *w, Flow flow) {
  float arm[3], u[3];
  body_motion_at(a, w, REST, 0, arm, u);
  FOR_EACH_AXIS(axis) flow.velocity[axis] += u[axis];
  const Hermite series = hermite_of(&flow, 1);
  return moments_of_series(&series);
}
