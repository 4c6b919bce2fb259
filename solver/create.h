/* Creates a solver on the device from a set-up, and gives it its first state. Every function is collective. */
#pragma once
#include "solver/solver.h"

/* Allocates, and declares its scratch. It works on a dry device too. `slabs` is 0, or for moments with shared buffers
 * the number of slabs. Failures are in the device's error. */
Solver *solver_create(const Setup *setup, Device *device, int slabs, Timings *timings);
void solver_free(Solver *solver);

/* Tunes the kernels, and takes the state from a checkpoint, or without one sets the initial flow. */
bool solver_start(Solver *solver, Archive *checkpoint, Error *error);
/* Takes a solver that has been started back to such a state. */
bool solver_restart(Solver *solver, Archive *checkpoint, Error *error);
