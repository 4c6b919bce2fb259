/* What the boundaries impose on one rank's links, in lattice units. Formulas are evaluated here, never in a step. */
#pragma once
#include "geometry/voxels.h"
#include "solver/numerics.h"

typedef struct {
  GArray *values;   /* LinkValue */
  GArray *changing; /* the values that depend on time: three columns of the table each */
  GArray *formulas;
  const Numerics *numerics;
} BoundaryValues;

/* Also points each link at its value. Free it either way. */
bool boundary_values_create(BoundaryValues *values, Voxels *voxels, const Scene *scene, const Case *c,
                            const Numerics *numerics, Error *error);
void boundary_values_free(BoundaryValues *values);

static inline size_t boundary_values_columns(const BoundaryValues *values) { return 3 * (size_t)values->changing->len; }

/* One row of the table of changing values. */
bool boundary_values_tabulate(const BoundaryValues *values, double time, double *row, Error *error);
