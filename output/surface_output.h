/* Gives a picture the loads that a surface output has gathered for it. Only rank 0 has them. */
#pragma once
#include "output/output.h"
#include "output/surface_map.h"

GridPatches surface_output_patches(const Output *part);
/* Returns the last frame: for each patch of each part in turn, the quantities' components in SI units. */
const double *surface_output_rows(const Output *output);
