/* Creates a solver on the device from a set-up, and gives it its first state. Every function is collective. */
#pragma once
#include "solver/solver.h"

/* Allocates the solver and declares the scratch memory that it needs. This works on a dry device too. `slabs` is the
 * number of slabs for moments with shared buffers, and otherwise 0. A failure is recorded in the device's error. */
Solver *solver_create(const Setup *setup, Device *device, int slabs, Timings *timings);
void solver_free(Solver *solver);

/* Tunes the kernels and loads the state from a checkpoint. If `checkpoint` is NULL, it sets the initial flow. */
bool solver_start(Solver *solver, Archive *checkpoint, Error *error);
/* Takes a running solver back to a checkpoint or to the initial flow, without tuning again. */
bool solver_restart(Solver *solver, Archive *checkpoint, Error *error);
