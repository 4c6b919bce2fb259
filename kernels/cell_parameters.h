/* Builds the Relaxation that the operators take from the parameters in a LatticeView. */
#pragma once
#include "lattice/kernels.h"
#include "operators/registry.h"
#include "operators/relaxation.h"

OPERATOR Relaxation relaxation_of(const LatticeView *view, const Dynamics *dynamics, int features) {
  Relaxation r = {features, NUMBER(dynamics->tau), NUMBER(dynamics->rate), to_real(NUMBER(view->smagorinsky)),
                  NUMBER(view->magic)};
  r.rheology = view->rheology;
  r.qr = NUMBER(view->qr);
  if (features & FEATURE_FORCE)
    FOR_EACH_AXIS(a) r.acceleration[a] = to_real(NUMBER(view->now->acceleration[a]));
  return r;
}

OPERATOR const Dynamics *dynamics_of(const LatticeView *view, uint8_t mask) {
  return &view->dynamics[mask & MASK_DYNAMICS];
}

OPERATOR Relaxation cell_relaxation(const LatticeView *view, uint8_t mask, int features) {
  Relaxation r = relaxation_of(view, features & FEATURE_DISPATCH ? dynamics_of(view, mask) : &view->bulk, features);
  if (features & FEATURE_WALL_LAYER && (mask & MASK_DYNAMICS) == DYNAMICS_WALL_LAYER)
    r.smagorinsky = to_real(NUMBER(view->wall_layer));
  return r;
}

/* Adds the buoyancy of a cell whose field has this value. */
OPERATOR Relaxation with_buoyancy(Relaxation r, const LatticeView *view, real buoyant) {
  if (r.features & FEATURE_BUOYANCY)
    FOR_EACH_AXIS(a) r.acceleration[a] = FMA(NUMBER(view->buoyancy.acceleration[a]), buoyant, r.acceleration[a]);
  return r;
}

OPERATOR real buoyancy_field_at(const LatticeView *view, uint32_t cell, int features) {
  if (!(features & FEATURE_BUOYANCY)) return to_real(0);
  return *(const UnalignedReal *)((const scalar *)view->buoyancy.field + cell);
}

/* Uses the bulk dynamics, whatever the cell's mask says. That is enough to read any cell's velocity. */
OPERATOR Relaxation bulk_relaxation_at(const LatticeView *view, uint32_t cell, int features) {
  return with_buoyancy(relaxation_of(view, &view->bulk, features), view, buoyancy_field_at(view, cell, features));
}

OPERATOR Relaxation relaxation_at(const LatticeView *view, uint32_t cell, int features) {
  const Relaxation r = cell_relaxation(view, features & FEATURES_BY_CELL ? view->mask[cell] : 0, features);
  return with_buoyancy(r, view, buoyancy_field_at(view, cell, features));
}

/* A kernel compiled for all features serves any set of them, by branching on the case's own. */
OPERATOR int features_in_use(const LatticeView *view, int compiled) {
  return compiled == ALL_FEATURES ? view->features : compiled;
}

PORTABLE bool uses_cumulant(const LatticeView *view) { return Q != 19 && view->bulk.collision == COLLISION_cumulant; }

/* Returns the excess density that observations add to the lattice's at a cell: the shift and the hydrostatic part. */
OPERATOR scalar pressure_beyond_lattice(const LatticeView *view, const int at[3]) {
  scalar excess = NUMBER(view->pressure_shift);
  FOR_EACH_AXIS(a) excess += NUMBER(view->hydrostatic[a]) * R(view->block.first[a] + at[a]);
  return excess;
}
