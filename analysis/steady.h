/* Watches a strided sample of the velocity for the flow to stop changing. */
#pragma once
#include "analysis/region.h"
#include "solver/solver.h"

typedef struct {
  Solver *solver;
  Region region;
  void *scalars;
  double *now, *before;
} Steadiness;

Steadiness steadiness_create(Solver *solver);
void steadiness_free(Steadiness *steadiness);

/* The L2 change since the last call, relative to the velocity's norm. Collective. */
double steadiness_change(Steadiness *steadiness);
