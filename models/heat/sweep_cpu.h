/* The step of the advection-diffusion lattices along part of a row, a vector of cells at a time. The sweep of each
 * storage includes this. */
#pragma once
#include "cpu/sweep.h"
#include "models/heat/kernels_step.h"

OPERATOR Moments load_moment_lanes(const LatticeView *view, uint32_t cell);

OPERATOR void advect_lanes(const AdvectionArguments *a, uint32_t cell, int x, int features) {
  const LatticeView *view = &a->view;
  uint8_t dynamics = 0;
  for (uint32_t lane = 0; lane < LANES; lane++) dynamics |= view->mask[cell + lane];
  if (!mask_is_fluid(dynamics)) return;
  Relaxation r = relaxation_of(view, &view->bulk, features);
  for (uint32_t lane = 0; lane < LANES && features & FEATURE_WALL_LAYER; lane++)
    r.smagorinsky[lane] = cell_relaxation(view, view->mask[cell + lane], FEATURE_WALL_LAYER).smagorinsky[0];
  const AdvectingFlow advecting = advecting_flow_of(load_moment_lanes(view, cell), &r);
  const Star star = star_of(&view->block, cell, x);
  advect_open_cell(a, &star, &advecting, view->advected.bounded);
}

/* The last vector overlaps the one before it. */
// NOLINTNEXTLINE(misc-definitions-in-headers): each sweep defines its own
bool ADVECT_NAME(WHORL_VECTOR_BYTES)(const AdvectionArguments *a, uint32_t row, int first, int end) {
  if (end - first < LANES) return false;
  for (int next = first; next < end; next += LANES) {
    const int x = next < end - LANES ? next : end - LANES;
    if (a->view.features & FEATURE_EDDIES)
      advect_lanes(a, row + (uint32_t)x, x, a->view.features);
    else
      advect_lanes(a, row + (uint32_t)x, x, a->view.features & FEATURE_FORCE);
  }
  return true;
}
