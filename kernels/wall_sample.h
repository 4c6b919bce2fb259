/* Reads the flow at a wall patch and its matching point, and finds the stress and the pressure on the wall. */
#pragma once
#include "kernels/link_rules.h"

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
 * point and the cell, except that a modelled wall has its own. */
OPERATOR scalar wall_load(const LatticeView *view, const Patches *patches, const Patch *patch, scalar stress[D]) {
  const Flow own = flow_of(load_moments(view, patch->cell));
  const Link link = view->links.links[patch->link];
  if (link.modelled) {
    FOR_EACH_AXIS(a) stress[a] = load_of(view, link)->stress[a];
    return own.excess + load_of(view, link)->excess;
  }
  const Flow matching = matching_flow(view, patches, patch);
  const scalar gap = R(patch->matching_height - patch->height),
               reach = gap > 0 ? R(patch->height) * reciprocal(gap) : 0;
  scalar farther[D];
  resolved_stress(view, patch, &own, stress);
  resolved_stress(view, patch, &matching, farther);
  FOR_EACH_AXIS(a) stress[a] += reach * (stress[a] - farther[a]);
  return own.excess + reach * (own.excess - matching.excess);
}
