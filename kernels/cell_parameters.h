/* From a view's parameters to an operator's. */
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

/* Lattice 0 is the carrier. Component 0 is the value, and the others are the flux. */
OPERATOR scalar *advected_column(const LatticeView *view, const void *state, int lattice, int component) {
  return (scalar *)state + (size_t)(lattice * (1 + D) + component) * view->advected.column_length;
}

OPERATOR real advected_at(const LatticeView *view, int lattice, int component, uint32_t cell) {
  return *(const UnalignedReal *)(advected_column(view, view->advected.state, lattice, component) + cell);
}

enum { CARRIER, TEMPERATURE };

/* Boussinesq's (1903) approximation. The temperature is counted from the one that has no buoyancy. */
OPERATOR Relaxation with_buoyancy(Relaxation r, const LatticeView *view, real temperature) {
  if (r.features & FEATURE_BUOYANCY)
    FOR_EACH_AXIS(a) r.acceleration[a] = FMA(NUMBER(view->advected.buoyancy[a]), temperature, r.acceleration[a]);
  return r;
}

OPERATOR real buoyant_temperature(const LatticeView *view, uint32_t cell, int features) {
  return features & FEATURE_BUOYANCY ? advected_at(view, TEMPERATURE, 0, cell) : to_real(0);
}

/* By the common dynamics, which is also enough to read any cell's velocity. */
OPERATOR Relaxation bulk_relaxation_at(const LatticeView *view, uint32_t cell, int features) {
  return with_buoyancy(relaxation_of(view, &view->bulk, features), view, buoyant_temperature(view, cell, features));
}

OPERATOR Relaxation relaxation_at(const LatticeView *view, uint32_t cell, int features) {
  const Relaxation r = cell_relaxation(view, features & FEATURES_BY_CELL ? view->mask[cell] : 0, features);
  return with_buoyancy(r, view, buoyant_temperature(view, cell, features));
}

/* A kernel compiled for all features serves any set of them, by branching on the case's own. */
OPERATOR int features_in_use(const LatticeView *view, int compiled) {
  return compiled == ALL_FEATURES ? view->features : compiled;
}

PORTABLE bool uses_cumulant(const LatticeView *view) { return Q != 19 && view->bulk.collision == COLLISION_cumulant; }

/* What is observed at a cell of the block on top of the lattice's excess density. */
OPERATOR scalar pressure_beyond_lattice(const LatticeView *view, const int at[3]) {
  scalar excess = NUMBER(view->pressure_shift);
  FOR_EACH_AXIS(a) excess += NUMBER(view->hydrostatic[a]) * R(view->block.first[a] + at[a]);
  return excess;
}
