/* The time step that two fluids allow, and their properties in lattice units. */
#pragma once
#include "models/second_fluid/kernels.h"
#include "models/second_fluid/settings.h"

void second_fluid_limit_step(const Case *c, StepLimit *limit);
/* Refuses a body that a model moves, and warns of a fixed time step that is too long. */
bool second_fluid_choose(Case *c, const Numerics *numerics, GPtrArray *reasons, GPtrArray *warnings, Error *error);
Fluids fluids_on_lattice(const Case *c, const Numerics *numerics);
