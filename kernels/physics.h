/* From a view's parameters to an operator's. */
#pragma once
#include "lattice/kernels.h"
#include "operators/registry.h"
#include "operators/relaxation.h"

OPERATOR Relaxation relaxation_of(const LatticeView *view, const Dynamics *dynamics, int features) {
  Relaxation r = {
      features, NUMBER(dynamics->tau), NUMBER(dynamics->rate), NUMBER(view->smagorinsky), NUMBER(view->magic), {0}};
  if (features & FEATURE_FORCE)
    FOR_EACH_AXIS(a) r.acceleration[a] = NUMBER(view->now->acceleration[a]);
  return r;
}

OPERATOR const Dynamics *dynamics_of(const LatticeView *view, uint8_t mask) {
  return &view->dynamics[mask & MASK_DYNAMICS];
}

OPERATOR Relaxation cell_relaxation(const LatticeView *view, uint8_t mask, int features) {
  Relaxation r = relaxation_of(view, features & FEATURE_DISPATCH ? dynamics_of(view, mask) : &view->bulk, features);
  if (features & FEATURE_WALL_LAYER && (mask & MASK_DYNAMICS) == DYNAMICS_WALL_LAYER)
    r.smagorinsky = NUMBER(view->wall_layer);
  return r;
}

OPERATOR Relaxation relaxation_at(const LatticeView *view, uint32_t cell, int features) {
  return cell_relaxation(view, features & FEATURES_BY_CELL ? view->mask[cell] : 0, features);
}

/* A kernel compiled for all features serves any set of them, by branching on the case's own. */
OPERATOR int features_in_use(const LatticeView *view, int compiled) {
  return compiled == ALL_FEATURES ? view->features : compiled;
}

PORTABLE bool uses_cumulant(const LatticeView *view) { return Q != 19 && view->bulk.collision == COLLISION_cumulant; }
