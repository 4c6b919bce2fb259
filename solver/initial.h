/* Sets the initial flow. Its formulas are evaluated on the host, a few layers at a time, and a kernel turns the values
 * into the state. */
#pragma once
#include "solver/solver.h"

size_t initial_scratch_bytes(const GridSetup *grid);
bool initial_set(Lattice *lattice, Error *error);
/* Sets the fluid cells of a zeroed column of scalars on the device to the formula's value minus `level`. */
void initial_set_column(Lattice *lattice, const Expression *expression, double level, char *column, Error *error);
