/* The permeability of the pores that one fluid fills. The other fluid stands still, and counts as a wall. */
#pragma once
#include "solver/drainage/pore_space.h"

/* Is called on every rank every few hundred steps, and ends the work by returning false on any. */
typedef struct {
  bool (*goes_on)(void *context);
  void *context;
} Watcher;

typedef struct {
  double value;  /* in cells squared */
  double change; /* over the last third of the steps */
  int steps;
  bool has_converged;
} Permeability;

/* Runs until the change is below `tolerance` times the sum of the value and `negligible`. Returns false on an error, or
 * if the watcher has stopped it. Collective. */
bool one_fluid_permeability(Permeability *result, const PoreSpace *part, const World *world, const Hardware *hardware,
                            double tolerance, double negligible, Watcher watcher, Error *error);
