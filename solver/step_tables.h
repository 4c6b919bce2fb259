/* Tabulates on the host what changes from step to step: the ramp, the force, the boundaries' formulas and what the
 * controllers set. No kernel evaluates a formula, and a recorded graph of steps can be replayed with new tables. */
#pragma once
#include "solver/solver.h"

void step_tables_create(Lattice *lattice);
void step_tables_free(Lattice *lattice);
/* Fills and uploads the tables for the next `count` steps, and for observers after them. */
void step_tables_fill(Lattice *lattice, int count);
