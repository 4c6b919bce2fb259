/* Tests for a steady flow, by comparing the velocity and the transported fields at two times on a strided sample of
 * cells. */
#pragma once
#include "analysis/strided_box.h"
#include "solver/solver.h"

typedef struct {
  Lattice *lattice;
  StridedBox region;
  void *scalars;        /* a pinned buffer for this rank's points */
  double *now, *before; /* the values at all ranks' points, at `now_step` and `before_step` */
} SteadySample;

typedef struct {
  Solver *solver;
  SteadySample *samples; /* for each grid */
  const char *name;      /* of its sections in a checkpoint */
  size_t width;          /* the numbers for each point */
  int64_t now_step, before_step;
} Steadiness;

Steadiness steadiness_create(Solver *solver, const char *name, bool with_fields);
void steadiness_free(Steadiness *steadiness);

/* Returns the relative L2 change since the call at an earlier step. The velocity's change is divided by its norm and
 * each transported field's by its range, and the greatest is returned. Collective. */
double steadiness_change(Steadiness *steadiness);

/* Saves or loads the samples. */
void steadiness_archive(Steadiness *steadiness, Archive *archive);
