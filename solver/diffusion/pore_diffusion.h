/* Steady diffusion through a specimen's pores, under a mean gradient along one axis. */
#pragma once
#include "setup/setup.h"

typedef struct {
  int iterations;
  double relative_diffusivity; /* effective over bulk; it falls towards its limit */
  double change;               /* its fall over the last third of the iterations, as a share of it */
  bool has_converged;
  /* For each cell of the rank's block, x fastest. It falls by 1 along the specimen, and is 0 in solids. The caller
   * frees it. */
  float *concentration;
} PoreDiffusion;

/* Is called on every rank after each iteration, and ends the solution by returning false on any. */
typedef bool (*DiffusionWatcher)(const PoreDiffusion *so_far, void *context);

/* The grid needs only its mask, and some pore must span the axis. `tolerance` is relative. Collective. */
bool pore_diffusion_solve(PoreDiffusion *result, const GridSetup *grid, const Hardware *hardware, int axis,
                          double tolerance, DiffusionWatcher watcher, void *context, Error *error);
