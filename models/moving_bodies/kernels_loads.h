/* Finds the pressure and the shear at points of a body's surface. The cells in front of a point may lie on several
 * ranks, so each adds its terms of a straight-line fit over the height, and the host solves that. */
#pragma once
#include "kernels/wall_sample.h"
#include "models/moving_bodies/kernels_law.h"

#define FIT_HEIGHT 1.0F /* of the middle of the cells that count */
#define FIT_RADIUS 1.8F

OPERATOR void shear_at_cell(const BodyArguments *a, const WindowCell *w, const Flow *flow, const float normal[3],
                            float height, float stress[3]) {
  stress[2] = 0;
  if (!a->law) {
    const Patch patch = {0, 0, 0, {normal[0], normal[1], normal[2]}};
    return resolved_stress(&a->view, &patch, flow, stress);
  }
  float u[3];
  relative_velocity(a, w, REST, 0, flow, u);
  stress_by_law(a, normal, fmaxf(height, FIT_HEIGHT), u, stress);
}

OPERATOR void fit_sample(const BodyArguments *a, size_t item) {
  const SurfaceSample sample = a->samples[item];
  float middle[3], normal[3];
  to_lattice_frame(&a->now, sample.point, middle);
  to_lattice_frame(&a->now, sample.normal, normal);
  UNROLLED(axis, 3) middle[axis] += a->now.pivot[axis] + FIT_HEIGHT * normal[axis];
  LoadFit fit = {{0}};
  for (int corner = 0; corner < 1 << 2 * D; corner++) {
    WindowCell w;
    float offset[3], stress[3];
    UNROLLED(axis, 3) {
      w.from_anchor[axis] = axis < D ? (int)floorf(middle[axis]) - 1 + (corner >> 2 * axis & 3) : 0;
      offset[axis] = (float)w.from_anchor[axis] - middle[axis];
    }
    const float height = FIT_HEIGHT + slope(normal, offset),
                nearness = 1 - slope(offset, offset) * (1 / (FIT_RADIUS * FIT_RADIUS));
    if (height <= 0 || nearness <= 0 || !locate_cell(a, &w) || !mask_is_own_fluid(a->view.mask[w.cell]) ||
        a->view.covered[w.cell])
      continue;
    const Flow flow = flow_of(load_moments(&a->view, w.cell));
    shear_at_cell(a, &w, &flow, normal, height, stress);
    float values[FITTED] = {1, height, flow.excess + pressure_beyond_lattice(&a->view, w.at)};
    to_body_frame(&a->now, stress, values + FIT_STRESS);
    UNROLLED(k, FITTED) {
      fit.sum[k] += to_fixed_point(0.25F * nearness * nearness * values[k]);
      fit.by_height[k] += to_fixed_point(0.25F * nearness * nearness * values[k] * height);
    }
  }
  a->fits[item] = fit;
}
PARALLEL_FOR_BULKY(fit_loads, BodyArguments, fit_sample)
