/* Chooses the launch shape of the sweep by timing each, and remembers the winner by device, kernel and block. */
#pragma once
#include "solver/solver.h"

/* Sets the solver's shape. The environment's WHORL_SHAPE overrides it. */
void tune(Lattice *lattice);
