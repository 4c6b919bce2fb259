/* Chooses the launch shape of the sweep by timing each, and remembers the winner by device, kernel and block. */
#pragma once
#include "solver/solver.h"

/* Sets the lattice's launch shape. The environment variable WHORL_SHAPE overrides the choice. Collective. */
void tuner_choose_shape(Lattice *lattice);
