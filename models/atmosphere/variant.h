/* This model's kernels and their table. The build compiles them for each variant and back end. */
#pragma once
#include "kernels/apply_force.h"
#include "kernels/cell_parameters.h"
#include "models/atmosphere/kernels.h"

OPERATOR void push_upper_cell(const AtmosphereArguments *a, size_t item) {
  const uint32_t cell = (uint32_t)item;
  int at[3];
  block_coordinates(&a->view.block, cell, at);
  const scalar height = R(a->view.block.first[2] + at[2]) - NUMBER(a->base);
  if (height <= 0 || !mask_is_fluid(a->view.mask[cell]) || !block_holds(&a->view.block, cell)) return;
  const Flow flow = flow_of(load_moments(&a->view, cell));
  scalar change[D];
  FOR_EACH_AXIS(axis) change[axis] = R(PUSH_STEPS) * height * NUMBER(a->push[axis]);
  push_cell(&a->view, cell, &flow, change);
}
PARALLEL_FOR_WIDE(push_upper_air, AtmosphereArguments, push_upper_cell)

OPERATOR void push_lower_cell(const AtmosphereArguments *a, size_t item) {
  const GroundCell low = a->cells[item];
  const Flow flow = flow_of(load_moments(&a->view, low.cell));
  const scalar rate = R(PUSH_STEPS) * R(low.gain) * square_root(dot(flow.velocity, flow.velocity));
  scalar change[D];
  FOR_EACH_AXIS(axis) change[axis] = rate * flow.velocity[axis];
  push_cell(&a->view, low.cell, &flow, change);
}
PARALLEL_FOR_WIDE(push_lower_air, AtmosphereArguments, push_lower_cell)

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(AtmosphereKernels, atmosphere) = {push_upper_air, push_lower_air};
