/* The extremes of what a case imposes, found by sampling its formulas on a coarse grid. */
#pragma once
#include "case/case.h"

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

/* Of the temperature or a species, over the first crossing, so that it does not change when a run is made longer. */
typedef struct {
  double least, most; /* initial or fixed; infinite the wrong way if there are none */
  double initial_mean;
  double flux, rate; /* the greatest on any surface, and the sum over the sources */
} AdvectedRanges;

AdvectedRanges advected_ranges(const Case *c, const Expression *initial, int amount_index);
