/* The wall model on a moving body. Its links slip with the fluid along the wall, and a force on their cell takes the
 * friction that the law of the wall gives for the flow one cell higher. */
#pragma once
#include "models/moving_bodies/kernels_motion.h"
#include "operators/wall_law.h"

/* A link takes no momentum if it slips as the straight profile does at the wall. The true profile is steeper there
 * than between the cells. This factor was fitted to plates towed at several angles to the grid. */
#define SHEAR_STEEPENING 1.25F
#define LEAST_LAYER_HEIGHT 0.5F
/* The fluid would slip round a blunt back without separating. So it sticks where the wall is turned away from the
 * stream by more than 37 to 53 degrees. These are the sines. */
#define SLIPPING_LEE 0.6F
#define STICKING_LEE 0.8F

/* The flow over a cell's piece of the wall, relative to the body. */
typedef struct {
  float area;
  float velocity[3], shear[3]; /* of the cell, and its rise with the height */
  float stress[3];
} WallLayer;

OPERATOR void stress_by_law(const BodyArguments *a, const float normal[3], float height, const float u[3],
                            float stress[3]) {
  UNROLLED(axis, 3) stress[axis] = u[axis];
  remove_along(normal, stress);
  const float drag = wall_drag(a->law, sqrtf(slope(stress, stress)), fmaxf(height, LEAST_LAYER_HEIGHT),
                               molecular_viscosity(&a->view), a->roughness);
  UNROLLED(axis, 3) stress[axis] *= drag;
}

/* A link stands for the area 6 w |c.n| of the wall. */
OPERATOR WallLayer wall_layer(const BodyArguments *a, const WindowCell *w, const BodyCell *cell, uint32_t links,
                              uint32_t closed, const Flow *own) {
  WallLayer layer = {0};
  float mean_normal[3] = {0, 0, 0}, height = 0, above[3];
  FOR_EACH_BIT(bit, links) {
    float normal[3];
    link_normal(a, cell, (int)bit, normal);
    const float drop = -project((int)bit, normal), area = 6 * weight((int)bit) * drop;
    UNROLLED(axis, 3) mean_normal[axis] += area * normal[axis];
    height += area * drop * hit_distance(cell->hits[bit]);
    layer.area += area;
  }
  const float scale = 1 / (sqrtf(slope(mean_normal, mean_normal)) + 1e-20F);
  UNROLLED(axis, 3) mean_normal[axis] *= scale;
  const FlowBeyond beyond = flow_beyond(a, w, mean_normal, closed);
  relative_velocity(a, w, REST, 0, own, layer.velocity);
  UNROLLED(axis, 3) {
    above[axis] = axis < D && beyond.rise > 0 ? beyond.flow.velocity[axis % D] : layer.velocity[axis];
    layer.shear[axis] = (above[axis] - layer.velocity[axis]) / fmaxf(beyond.rise, LEAST_LAYER_HEIGHT);
  }
  stress_by_law(a, mean_normal, height / (layer.area + 1e-20F) + beyond.rise, above, layer.stress);
  return layer;
}

/* Returns how much of its slip the fluid keeps on a wall that moves at `u`. */
OPERATOR float slipping_share(const BodyArguments *a, const float normal[3], const float u[3]) {
  float stream[3];
  UNROLLED(axis, 3) stream[axis] = a->stream[axis] - u[axis];
  const float lee = slope(normal, stream) / sqrtf(slope(stream, stream) + 1e-20F);
  return fminf(fmaxf((STICKING_LEE - lee) * (1 / (STICKING_LEE - SLIPPING_LEE)), 0), 1);
}

/* Finds the velocity at which a link slips along its facet, which moves at `u`. It is never faster than the cell, or
 * it would feed the flow round an edge. */
OPERATOR void link_slip(const BodyArguments *a, const BodyCell *cell, const WallLayer *layer, int i, const float u[3],
                        float slip[3]) {
  float normal[3];
  link_normal(a, cell, i, normal);
  const float height = -hit_distance(cell->hits[i]) * project(i, normal), share = slipping_share(a, normal, u);
  UNROLLED(axis, 3) slip[axis] = layer->velocity[axis];
  remove_along(normal, slip);
  const float lost = SHEAR_STEEPENING * height * slope(layer->shear, slip) / (slope(slip, slip) + 1e-20F);
  UNROLLED(axis, 3) slip[axis] *= share * fminf(fmaxf(1 - lost, 0), 1);
}
