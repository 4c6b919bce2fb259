/* The initial flow: its formulas are evaluated on the host, a few layers at a time, and turned into state on the
 * device. */
#pragma once
#include "solver/solver.h"

size_t initial_scratch_bytes(const GridSetup *setup);
bool initial_set(Lattice *lattice, Error *error);
/* Sets a column of scalars to a formula less a level, in the fluid. */
void initial_set_column(Lattice *lattice, const Expression *expression, double level, char *column, Error *error);
