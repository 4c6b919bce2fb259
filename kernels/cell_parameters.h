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
  return relaxation_of(view, features & FEATURE_DISPATCH ? dynamics_of(view, mask) : &view->bulk, features);
}

/* A cell's values of the models' fields that act in its collision. */
typedef struct {
  real buoyant, eddy_viscosity;
} CellFields;

OPERATOR real field_at(const void *field, uint32_t cell) {
  return *(const UnalignedReal *)((const scalar *)field + cell);
}

OPERATOR CellFields fields_at(const LatticeView *view, uint32_t cell, int features) {
  const CellFields fields = {features & FEATURE_BUOYANCY ? field_at(view->buoyancy.field, cell) : to_real(0),
                             features & FEATURE_EDDY_FIELD ? field_at(view->eddy_viscosity, cell) : to_real(0)};
  return fields;
}

/* Fills one lane of a vector, for cells that do not lie in a row. */
OPERATOR void gather_fields(const LatticeView *view, uint32_t cell, int lane __attribute__((unused)),
                            CellFields *fields) {
  if (view->features & FEATURE_BUOYANCY) LANE(fields->buoyant, lane) = ((const scalar *)view->buoyancy.field)[cell];
  if (view->features & FEATURE_EDDY_FIELD)
    LANE(fields->eddy_viscosity, lane) = ((const scalar *)view->eddy_viscosity)[cell];
}

OPERATOR Relaxation with_fields(Relaxation r, const LatticeView *view, CellFields fields) {
  if (r.features & FEATURE_BUOYANCY)
    FOR_EACH_AXIS(a) r.acceleration[a] = FMA(NUMBER(view->buoyancy.acceleration[a]), fields.buoyant, r.acceleration[a]);
  r.eddy_viscosity = fields.eddy_viscosity;
  return r;
}

/* Uses the bulk dynamics, whatever the cell's mask says. That is enough to read any cell's velocity. */
OPERATOR Relaxation bulk_relaxation_at(const LatticeView *view, uint32_t cell, int features) {
  return with_fields(relaxation_of(view, &view->bulk, features), view, fields_at(view, cell, features));
}

OPERATOR Relaxation relaxation_at(const LatticeView *view, uint32_t cell, int features) {
  const Relaxation r = cell_relaxation(view, features & FEATURE_DISPATCH ? view->mask[cell] : 0, features);
  return with_fields(r, view, fields_at(view, cell, features));
}

/* The viscosity is computed in double precision, since at a high Reynolds number tau is too near 1/2 for fp32. */
OPERATOR scalar molecular_viscosity(const LatticeView *view) { return R((view->bulk.tau.wide - 0.5) * (1.0 / 3)); }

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
