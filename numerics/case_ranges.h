/* The extremes of what a case imposes, found by sampling its formulas on a coarse grid. */
#pragma once
#include "case/case.h"

/* The values that a formula took at its samples. */
typedef struct {
  double least, most, sum;
  int count;
  Vec points; /* the sum of the samples' positions */
} Spread;

static inline double spread_mean(Spread spread) {
  return spread.least == spread.most ? spread.least : spread.sum / spread.count;
}

/* Samples one formula up to a time in s, on a boundary, or over the whole domain if `b` is NULL. */
Spread formula_spread(const Case *c, const Boundary *b, const Expression *formula, double end_time);

typedef struct {
  double value;
  const Node *node; /* the setting that imposes the value */
} Extreme;

typedef struct {
  Extreme speed;           /* the greater of the next and of case_flow_speed */
  double imposed_speed;    /* the greatest that the case imposes, in m/s */
  Vec hydrostatic, datum;  /* as in Units */
  Vec initial_gradient;    /* the part of `hydrostatic` that the initial pressure includes */
  double pressure_level;   /* in Pa: the lowest outlet pressure at the start, or else the mean initial pressure */
  Extreme pressure_offset; /* the greatest departure from that level, in Pa, less the hydrostatic pressure */
} CaseRanges;

/* Returns the extremes that the case imposes up to a time in s. */
CaseRanges case_ranges(const Case *c, double end_time);

/* Returns the centre of a boundary that lies on faces of the domain, in m. */
Vec boundary_centre(const Case *c, const Boundary *b);

/* Returns the shortest time scale of the inlets' and outlets' formulas, in s. That is the period of a sine with a
 * formula's swing and steepest slope. It is infinite if no formula depends on time. */
double case_shortest_period(const Case *c);
