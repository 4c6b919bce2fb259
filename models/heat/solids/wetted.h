/* Finds the sides at which the fluid meets the conducting bodies. */
#pragma once
#include "models/heat/plan.h"

/* Fills AdvectionPlan.solid_sides, and changes the temperature's conditions there and in narrow gaps. */
void wetted_sides_find(GridSetup *grid);
