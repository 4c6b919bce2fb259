/* What the boundaries impose on one rank's links, in lattice units. Formulas are evaluated here, never in a step. */
#pragma once
#include "boundaries/womersley.h"
#include "grid/voxels.h"
#include "numerics/numerics.h"

typedef struct {
  GArray *values;    /* LinkValue */
  GArray *changing;  /* the values that depend on time: three columns of the table each */
  GPtrArray *pulses; /* Pulse: of the flow rates that do */
  int32_t columns;   /* of that table. It begins with the Windkessels, and then the trims. */
  int32_t first_correction_column;
  double *areas;      /* of each boundary that has a flow rate or a Windkessel, by owner, in cells */
  double peak_inflow; /* the greatest speed that a flow rate makes */
  GArray *formulas;
  const Numerics *numerics;
  bool has_inlet; /* so that what enters by a pressure opening is backflow */
  bool pulsates;  /* a boundary depends on the time */
} BoundaryValues;

#define INFLOW_UNIT 4294967296.0 /* in whole numbers, a sum does not depend on the ranks */

/* The times at which the boundaries are looked at, in s. They cover a cycle; or else all from an instant to 30,000
 * crossings, since the end of a run may move. */
double inflow_time(const Case *c, double period, double share);
static inline double inflow_time_to_look(const Case *c, int index, int count) {
  return inflow_time(c, c->period, (double)index / count);
}

/* Per step, of an absorbing outlet's drift, in a domain of so many cells (Rudy and Strikwerda 1980). */
static inline double outlet_relaxation(int length) { return 0.278 / sqrt(3) / length; }

/* Also points each link at its value. Free it either way. */
bool boundary_values_create(BoundaryValues *values, Voxels *voxels, const Scene *scene, const Case *c,
                            const Numerics *numerics, Error *error);
void boundary_values_free(BoundaryValues *values);

/* Once it is known which walls are modelled: tells the links of openings of the walls behind them. */
void boundary_values_share_walls(BoundaryValues *values, const Voxels *voxels);

/* Gives a link of an inlet a velocity, in lattice units, that the ramp reaches from the initial one at a point, in m.
 */
void boundary_values_set(BoundaryValues *values, Link *link, LinkValue value, Vec point, Error *error);

/* The velocity that a link has after the ramp, with a row of the table. */
Vec boundary_values_velocity(const BoundaryValues *values, const Link *link, const double *row);
/* Multiplies it, for that link alone. */
void boundary_values_scale(BoundaryValues *values, Link *link, double factor);

/* Links of a boundary that is the same everywhere share one value, and one set of columns. */
typedef struct {
  uint32_t value;
  int32_t column_after, correction_column;
} Shared;

/* A formula for one number, which the lattice sees as (value - level) * scale. */
typedef struct {
  int formula, start; /* the second is what the ramp begins with, or 0 for nothing */
  Shared shared;
} ImposedNumber;

ImposedNumber boundary_values_add_number(BoundaryValues *values, const Expression *expression, const Expression *start,
                                         double level, double scale);
/* Its LinkValue at a point, in m. */
uint32_t boundary_values_of_number(BoundaryValues *values, ImposedNumber *number, Vec point, Error *error);

/* One row of the table of changing values. */
bool boundary_values_tabulate(const BoundaryValues *values, double time, double *row, Error *error);
