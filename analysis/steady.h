/* Watches a strided sample of the velocity, and of what it carries, for the flow to stop changing. */
#pragma once
#include "analysis/strided_box.h"
#include "solver/solver.h"

typedef struct {
  Lattice *lattice;
  StridedBox region;
  void *scalars;
  double *now, *before;
} SteadySample;

typedef struct {
  Solver *solver;
  SteadySample *samples; /* for each grid */
  int64_t now_step, before_step;
} Steadiness;

Steadiness steadiness_create(Solver *solver);
void steadiness_free(Steadiness *steadiness);

/* The L2 change since the call at an earlier step, relative to the velocity's norm or a transported field's range: the
 * greatest of them. Collective. */
double steadiness_change(Steadiness *steadiness);

/* Saves or loads the samples. */
void steadiness_archive(Steadiness *steadiness, Archive *archive);
