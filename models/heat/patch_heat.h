/* The temperature and the heat fluxes on the wall patches, for surface outputs and pictures. */
#pragma once
#include "models/heat/state.h"

/* Finds each patch's sides, if an output asks for heat on a wall. */
bool patch_heat_plan(Setup *setup, Error *error);
void patch_heat_create(Lattice *lattice);
void patch_heat_refresh(Lattice *lattice);
