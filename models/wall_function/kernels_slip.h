/* The wall function's kernel. Before each step it finds the velocity at which a patch must slip for its links to take
 * the stress that the law of the wall gives. The links then treat it as any moving wall. */
#pragma once
#include "kernels/wall_sample.h"
#include "operators/cumulant.h"

/* Halfway bounce-back gives a flat wall the stress 2 sum(c f*) - u_wall / 3, which can be solved exactly. */
OPERATOR void slip_of_face(const LatticeView *view, const Patch *patch, const Flow *own, const Relaxation *r,
                           const scalar stress[D], scalar slip[D]) {
  const Hermite relaxed = relax_regularized(own, r);
  scalar sent[Q], normal[D];
  expand_relaxed(uses_cumulant(view), &relaxed, sent);
  FOR_EACH_AXIS(a) {
    normal[a] = R(patch->normal[a]);
    slip[a] = R(-3) * stress[a] - wall_motion(view, patch, a);
  }
  FOR_EACH_DIRECTION(i) {
    const scalar outgoing = i != REST && project(i, normal) < 0 ? R(6) * sent[i] : 0;
    FOR_EACH_AXIS(a) slip[a] = add_signed(slip[a], velocity(i, a), outgoing);
  }
}

/* On other walls a cell's links carry pressure too, so the slip follows from the gradient that the stress needs: u_wall
 * = u - y stress / nu. The viscosity is at least that of Smagorinsky's model in equilibrium with the stress. */
OPERATOR void slip_of_gradient(const LatticeView *view, const Patch *patch, const Flow *own, const Relaxation *r,
                               const scalar stress[D], scalar slip[D]) {
  FOR_EACH_AXIS(a) slip[a] = own->velocity[a] - wall_motion(view, patch, a);
  project_on_wall(patch, slip);
  const scalar nu = molecular_viscosity(view), size = square_root(dot(stress, stress));
  const scalar mixing = r->features & FEATURE_EDDIES ? r->smagorinsky * R(4 / (18 * 1.4142135623730951)) : 0;
  const scalar settled = R(0.5) * (nu + square_root(nu * nu + mixing * size));
  const scalar present = (viscous_time(own, r) - R(0.5)) * R(1.0 / 3), speed = square_root(dot(slip, slip));
  scalar compliance = R(patch->height) * reciprocal(present > settled ? present : settled);
  if (compliance * size > speed) compliance = speed * reciprocal(size);
  FOR_EACH_AXIS(a) slip[a] -= compliance * stress[a];
}

OPERATOR void model_wall(const PatchArguments *a, size_t item) {
  const LatticeView *view = &a->view;
  const Patch patch = a->patches.list[item];
  const Flow matching = matching_flow(view, &a->patches, &patch), own = flow_of(load_moments(view, patch.cell));
  const Relaxation r = relaxation_at(view, patch.cell, view->features);
  scalar stress[D], slip[D];
  modelled_stress(view, &patch, &matching, stress);
  if (patch.whole_face)
    slip_of_face(view, &patch, &own, &r, stress, slip);
  else
    slip_of_gradient(view, &patch, &own, &r, stress, slip);
  project_on_wall(&patch, slip);
  Slip wall = {{0}, square_root(square_root(dot(stress, stress)))};
  FOR_EACH_AXIS(axis)
    wall.velocity[axis] = wall_motion(view, &patch, axis) + (patch.held_axes >> axis & 1 ? R(0) : slip[axis]);
  ((Slip *)view->links.slips)[patch.slip] = wall;
}
PARALLEL_FOR_HEAVY(model_walls, PatchArguments, model_wall)
