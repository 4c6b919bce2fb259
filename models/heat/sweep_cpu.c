/* The step of the advection-diffusion lattices along part of a row, a vector of cells at a time. The build compiles
 * this file for each variant and each width of vector. */
#include "models/heat/sweep_cpu.h"

#include "cpu/launch.h"
#include "cpu/vector_state.h"
#include "models/heat/kernels_step.h"

OPERATOR void advect_lanes(const AdvectionArguments *a, uint32_t cell, int features) {
  const AdvectionView *view = &a->view;
  uint8_t dynamics = 0;
  for (uint32_t lane = 0; lane < LANES; lane++) dynamics |= view->flow.mask[cell + lane];
  if (!mask_is_fluid(dynamics)) return;
  Relaxation r = relaxation_of(&view->flow, &view->flow.bulk, features);
  r.eddy_viscosity = fields_at(&view->flow, cell, features & FEATURE_EDDY_FIELD).eddy_viscosity;
  const AdvectingFlow advecting = advecting_flow_of(load_moment_lanes(&view->flow, cell), &r);
  Star star = star_at(&view->flow.block, cell);
  star.beyond[0] = cell - 1;
  star.beyond[1] = cell + 1;
  advect_open_cell(a, &star, &advecting, view->bounded);
}

/* The last vector overlaps the one before it. */
bool ADVECT_NAME(WHORL_VECTOR_BYTES)(const AdvectionArguments *a, uint32_t first, int count) {
  if (count < LANES) return false;
  for (int next = 0; next < count; next += LANES) {
    const uint32_t cell = first + (uint32_t)(next < count - LANES ? next : count - LANES);
    if (a->view.flow.features & FEATURES_OF_EDDIES)
      advect_lanes(a, cell, a->view.flow.features);
    else
      advect_lanes(a, cell, a->view.flow.features & FEATURE_FORCE);
  }
  return true;
}
