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

/* Samples one formula up to a time in s: on a boundary, or with NULL over the whole domain. */
Spread formula_spread(const Case *c, const Boundary *b, const Expression *formula, double end_time);

typedef struct {
  double value;
  const Node *node; /* that gives it */
} Extreme;

typedef struct {
  Extreme speed;
  Vec hydrostatic, datum;  /* as in Units */
  Vec initial_gradient;    /* the part of `hydrostatic` that the initial pressure has in it */
  double pressure_level;   /* the lowest outlet's at the start; without outlets, the mean of the initial pressure */
  Extreme pressure_offset; /* the farthest from that level, besides the hydrostatic pressure */
} CaseRanges;

CaseRanges case_ranges(const Case *c, double end_time);

/* Of a boundary on faces, in m. */
Vec boundary_centre(const Case *c, const Boundary *b);

/* In s: of a sine with the swing and the steepest slope of any opening's formula in time. Infinite if there is none. */
double case_shortest_period(const Case *c);
