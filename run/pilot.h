/* A short run on a coarse grid, which shows where a case's wakes, jets and shear layers lie. */
#pragma once
#include "comm/world.h"
#include "meshing/budget.h"

/* Returns a list of Shear for a case with a budget of cells. It is empty if the case has no inlet, or if the coarse run
 * fails. The run is on the CPU with default numerics, so the list depends on the flow alone. Collective. */
GArray *pilot_find_shear(const Case *c, const World *world);
