/* What the boundaries impose on one rank's links, in lattice units. Formulas are evaluated here, never in a step. */
#pragma once
#include "boundaries/womersley.h"
#include "grid/voxels.h"
#include "numerics/numerics.h"

typedef struct {
  GArray *values;    /* LinkValue */
  GArray *origins;   /* for each of `values`, its formula and its point */
  GArray *changing;  /* the values that depend on time; each has three columns in the table of changing values */
  GPtrArray *pulses; /* Womersley *: one for each flow rate that depends on time */
  int32_t columns;   /* the table's width; the Windkessels come first, and then the pressure corrections */
  int32_t first_correction_column;
  double *areas;      /* by surface: the area of each flow-rate or Windkessel boundary, in cells */
  double peak_inflow; /* the greatest speed in the profile of any flow rate, in lattice units */
  GArray *formulas;   /* the initial velocity and pressure, each boundary's value, and the ImposedNumbers */
  const Numerics *numerics;
  bool has_inlet;  /* the case has an inlet, so any flow that enters by a pressure opening is backflow */
  bool holds_head; /* pressures balance the weight of a phase from the start, so they are not ramped */
  bool pulsates;   /* some boundary depends on time */
} BoundaryValues;

#define INFLOW_UNIT 4294967296.0 /* 2^32: flows are summed in fixed point, so sums do not depend on the ranks */

/* Returns a time at which to sample the boundaries, in s, for a `share` from 0 to 1. With a period, the times cover one
 * cycle. Without one, they grow geometrically to 30,000 flow-through times, because a resumed run may be extended. */
double inflow_time(const Case *c, double period, double share);
/* Returns one of `count` such times, for the case's own period. */
static inline double inflow_sampling_time(const Case *c, int index, int count) {
  return inflow_time(c, c->period, (double)index / count);
}

/* Returns the relaxation rate per step of an absorbing outlet's drift, in a domain that is `length` cells long (Rudy
 * and Strikwerda 1980). */
static inline double outlet_relaxation(int length) { return 0.278 / sqrt(3) / length; }

/* Evaluates the boundaries on all links, and points each link at its value. The caller frees `values` even if this
 * fails. */
bool boundary_values_create(BoundaryValues *values, Voxels *voxels, const Scene *scene, const Case *c,
                            const Numerics *numerics, Error *error);
void boundary_values_free(BoundaryValues *values);

/* Sets LinkValue.share for each pressure link that has a wall behind it. Call this once it is known which walls are
 * modelled. */
void boundary_values_set_wall_shares(BoundaryValues *values, const Voxels *voxels);

/* Gives an inlet's link a new velocity, in lattice units. The ramp starts from the initial velocity at `point`, in
 * m. */
void boundary_values_set(BoundaryValues *values, Link *link, LinkValue value, Vec point, Error *error);

/* Returns a link's velocity after the ramp, in lattice units, for one row of the table of changing values. */
Vec boundary_values_velocity(const BoundaryValues *values, const Link *link, const double *row);
/* Multiplies one link's velocity by a factor. Other links that shared its value are not affected. */
void boundary_values_scale(BoundaryValues *values, Link *link, double factor);

/* Links of a boundary that is the same everywhere share one value, and one set of columns. */
typedef struct {
  uint32_t value;            /* the index of the shared LinkValue, or 0 if there is none yet */
  int32_t column_after;      /* one past the last shared column, or 0 if there is none yet */
  int32_t correction_column; /* the column of the pressure correction, or -1 */
} SharedValue;

/* A formula for one number, which the lattice sees as (value - level) * scale. */
typedef struct {
  int formula, start; /* indices into `formulas`; `start` is the value before the ramp, or 0 for none */
  SharedValue shared;
} ImposedNumber;

/* Registers a model's scalar formula. `start` is its value before the ramp, and may be NULL. */
ImposedNumber boundary_values_add_number(BoundaryValues *values, const Expression *expression, const Expression *start,
                                         double level, double scale);
/* Returns the index of the number's LinkValue at a point, in m. It adds the value if no link shares it yet. */
uint32_t boundary_values_of_number(BoundaryValues *values, ImposedNumber *number, Vec point, Error *error);

/* These two put other formulas in the place of the case's setting `node`. The first changes nothing: it raises
 * `largest` to the magnitude of each component in lattice units, with `shift` taken off a pressure. It returns whether
 * the setting is imposed at all. */
bool boundary_values_try(const BoundaryValues *values, const Node *node, const Expression expressions[3], double time,
                         double shift, Vec *largest, Error *error);
void boundary_values_replace(BoundaryValues *values, const Node *node, const Expression expressions[3], Error *error);

/* Fills one row of the table of changing values, for a time in s. */
bool boundary_values_tabulate(const BoundaryValues *values, double time, double *row, Error *error);
