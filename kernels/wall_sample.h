/* Reads the flow at a wall patch and its matching point, and finds the stress and the pressure on the wall. */
#pragma once
#include "kernels/link_rules.h"
#include "operators/wall_law.h"

/* Solid cells read as fluid at rest, as do those that no rank holds. */
OPERATOR Moments fluid_moments(const LatticeView *view, uint32_t cell) {
  Moments m = load_moments(view, cell);
  if (!mask_is_fluid(view->mask[cell]))
    UNROLLED(k, MOMENTS) m.of[k] = 0;
  return m;
}

OPERATOR Flow matching_flow(const LatticeView *view, const Patches *patches, const Patch *patch) {
  if (!patch->remote) return flow_of(fluid_moments(view, patch->matching));
  Moments m;
  UNROLLED(k, MOMENTS) m.of[k] = ((const scalar *)patches->packed.column[k])[patch->matching];
  return flow_of(m);
}

OPERATOR void project_on_wall(const Patch *patch, scalar v[D]) {
  scalar across = 0;
  FOR_EACH_AXIS(a) across += v[a] * R(patch->normal[a]);
  FOR_EACH_AXIS(a) v[a] -= across * R(patch->normal[a]);
}

OPERATOR scalar wall_motion(const LatticeView *view, const Patch *patch, int axis) {
  return patch->moving ? imposed_value(view, &view->links.values[patch->moving], axis) : R(0);
}

/* The viscosity is computed in double precision, since at a high Reynolds number tau is too near 1/2 for fp32. */
OPERATOR scalar molecular_viscosity(const LatticeView *view) { return R((view->bulk.tau.wide - 0.5) * (1.0 / 3)); }

/* Finds the shear stress on the wall from the law of the wall. */
OPERATOR void modelled_stress(const LatticeView *view, const Patch *patch, const Flow *matching, scalar stress[D]) {
  const Relaxation r = relaxation_of(view, &view->bulk, view->features);
  FOR_EACH_AXIS(a) stress[a] = fluid_velocity(matching, &r, a) - wall_motion(view, patch, a);
  project_on_wall(patch, stress);
  const scalar drag = wall_drag(square_root(dot(stress, stress)), R(patch->matching_height), molecular_viscosity(view),
                                R(patch->roughness));
  FOR_EACH_AXIS(a) stress[a] *= drag;
}

/* The viscous stress -(1 - 1 / (2 tau)) P on a plane parallel to the patch. */
OPERATOR void resolved_stress(const LatticeView *view, const Patch *patch, const Flow *flow, scalar stress[D]) {
  const Relaxation r = relaxation_of(view, &view->bulk, view->features);
  const scalar share = R(0.5) * viscous_rate(flow, &r) - R(1);
  FOR_EACH_AXIS(a) {
    stress[a] = 0;
    FOR_EACH_AXIS(b)
      stress[a] += share * (a == b ? flow->normal[a] : flow->shear[shear_of(a, b)]) * R(patch->normal[b]);
  }
  project_on_wall(patch, stress);
}

/* Finds the shear stress on the wall, and returns the excess density there. Both are extrapolated from the matching
 * point and the cell, except that a modelled wall takes its stress from the law of the wall. */
OPERATOR scalar wall_load(const LatticeView *view, const Patches *patches, const Patch *patch, scalar stress[D]) {
  const Flow own = flow_of(load_moments(view, patch->cell)), matching = matching_flow(view, patches, patch);
  const scalar gap = R(patch->matching_height - patch->height),
               reach = gap > 0 ? R(patch->height) * reciprocal(gap) : 0;
  if (patch->slip) {
    modelled_stress(view, patch, &matching, stress);
  } else {
    scalar farther[D];
    resolved_stress(view, patch, &own, stress);
    resolved_stress(view, patch, &matching, farther);
    FOR_EACH_AXIS(a) stress[a] += reach * (stress[a] - farther[a]);
  }
  return own.excess + reach * (own.excess - matching.excess);
}
