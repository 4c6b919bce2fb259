/* The advection-diffusion lattices of a grid on the device, as a model. Every function is collective. */
#pragma once
#include "solver/solver.h"

/* Brings the halo up to date, once cells have been set. */
void advection_exchange(Solver *solver);
/* The state before the last step. */
void *advection_before(const Solver *solver);

/* The rest is over all the grids, in SI units. */

/* The mean over the fluid, by mass. NaN if it has diverged. */
double advection_mean(Solver *solver, int quantity);

/* Of a boundary or a body; they may be added up. */
typedef struct {
  double inflow, conducted; /* into the fluid in a second; the first counts what is carried too */
  double area;
  double value, weight; /* their ratio is the mean, less the level */
} SideSums;

/* One for each owner. */
void advection_sum_sides(Solver *solver, int quantity, SideSums *sums);
