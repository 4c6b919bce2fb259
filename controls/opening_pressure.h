/* The rule of operators/opening.h misses its pressure by some percent of rho u c, and that of a rigid face by rho c
 * times the change of u over a cell. So each one's mean miss is measured now and then, and taken off its target. The
 * calls do nothing in a case without such boundaries. */
#pragma once
#include "io/archive.h"
#include "lattice/totals.h"

typedef struct Solver Solver;

enum { OPENING_CORRECTION_STEPS = 16, FACE_CORRECTION_STEPS = 64 };

typedef struct {
  int count, steps;
  double *of; /* excess densities, in the order of the boundaries */
  Totals *totals;
} Trims;

void trims_create(Solver *solver);
void trims_start(Solver *solver);
/* At a multiple of its steps. Collective. */
void trims_correct(Solver *solver);
/* Into a row of the boundaries' table, after the Windkessels. */
void trims_tabulate(const Solver *solver, double *row);
void trims_keep(Solver *solver, Archive *archive);
