/* The step of the advection-diffusion lattices along part of a row, a vector of cells at a time. The build compiles
 * this file for each variant and each width of vector. */
#include "models/heat/sweep_cpu.h"

#include "cpu/launch.h"
#include "cpu/vector_state.h"
#include "models/heat/kernels_step.h"

OPERATOR void advect_lanes(const AdvectionArguments *a, uint32_t cell, int x, int features) {
  const AdvectionView *view = &a->view;
  uint8_t dynamics = 0;
  for (uint32_t lane = 0; lane < LANES; lane++) dynamics |= view->flow.mask[cell + lane];
  if (!mask_is_fluid(dynamics)) return;
  Relaxation r = relaxation_of(&view->flow, &view->flow.bulk, features);
  r.eddy_viscosity = fields_at(&view->flow, cell, features & FEATURE_EDDY_FIELD).eddy_viscosity;
  const AdvectingFlow advecting = advecting_flow_of(load_moment_lanes(&view->flow, cell), &r);
  const Star star = star_of(&view->flow.block, cell, x);
  advect_open_cell(a, &star, &advecting, view->bounded);
}

/* The last vector overlaps the one before it. */
bool ADVECT_NAME(WHORL_VECTOR_BYTES)(const AdvectionArguments *a, uint32_t row, int first, int end) {
  if (end - first < LANES) return false;
  for (int next = first; next < end; next += LANES) {
    const int x = next < end - LANES ? next : end - LANES;
    if (a->view.flow.features & FEATURES_OF_EDDIES)
      advect_lanes(a, row + (uint32_t)x, x, a->view.flow.features);
    else
      advect_lanes(a, row + (uint32_t)x, x, a->view.flow.features & FEATURE_FORCE);
  }
  return true;
}
