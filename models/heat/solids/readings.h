/* The temperature within the conducting bodies, for outputs and probes. */
#pragma once
#include "models/heat/state.h"

/* Finds the cells and the probes that lie in those bodies. */
void solid_readings_plan(Setup *setup);
/* Fills in Lattice.solids. */
void solid_readings_create(Lattice *lattice);
