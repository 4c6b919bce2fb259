/* Fills the domain with its liquid, and finds the pressure in it. */
#pragma once
#include "models/liquid/state.h"

/* Collective. */
void liquid_start(Lattice *lattice, bool resumed, Error *error);
