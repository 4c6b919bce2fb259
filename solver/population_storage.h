/* The stages that both storages of populations have. The shell is the cells that other ranks need. */
#pragma once
#include "solver/solver.h"

void populations_list_cells(Solver *solver);
void collide_border(Solver *solver, Stream stream);
void collide_interior(Solver *solver, Stream stream);
void receive_populations(Solver *solver, Stream stream);
/* Those of a list, or without one the first so many. */
void apply_links(Solver *solver, Stream stream, const uint32_t *list, size_t count);
/* For the tuner. */
void sweep_populations(Solver *solver);
