/* Grey, diffuse radiation between the surfaces, through a clear fluid. All functions but the last are collective. */
#pragma once
#include "models/heat/state.h"

void radiation_create(Lattice *lattice);
void radiation_free(Lattice *lattice);
/* Call this once the lattice's temperatures are set. */
void radiation_start(Lattice *lattice, bool resumed);
/* Finds the radiation anew, if that is due. */
void radiation_step(Lattice *root);
void radiation_serialise(Lattice *lattice, Archive *archive);
/* Returns the power that some consecutive surfaces lost by radiation at the last update, in W. */
double radiation_power(const Solver *solver, int first_surface, int surfaces);
