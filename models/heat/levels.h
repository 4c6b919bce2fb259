/* Carries heat and species between a grid and its parent. kernels_levels.h has the method. */
#pragma once
#include "models/heat/state.h"
#include "solver/level_coupling.h"

/* Creates the buffers that a grid exchanges with its parent, if it has one. Collective. */
void heat_levels_create(Lattice *fine);
void heat_levels_free(Lattice *fine);

/* The model's hooks. */
void heat_register_fluxes(Lattice *fine);
void heat_reflux(Lattice *fine, Lattice *coarse);
void heat_before_ghosts(const GhostFill *fill);
void heat_after_ghosts(const GhostFill *fill);
