/* Checks that the bodies and boundaries, as the lattice has them, can be what the user meant. */
#pragma once
#include "setup/setup.h"

/* Refuses bodies and boundaries that cannot work, warns of doubtful ones, and measures the blockage. Collective. */
bool geometry_check(Setup *setup, Error *error);

/* Returns the number of cells that a body spans along an axis, within the domain, on the finest level that touches
 * it. */
double obstacle_cells_across(const Setup *setup, const Obstacle *obstacle, int axis);
