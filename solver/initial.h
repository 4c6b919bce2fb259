/* The initial flow: its formulas are evaluated on the host, a few layers at a time, and turned into state on the
 * device. */
#pragma once
#include "solver/solver.h"

size_t initial_scratch_bytes(const Setup *setup);
bool initial_set(Solver *solver, Error *error);
