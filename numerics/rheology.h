/* The viscosity of a fluid in which it depends on the shear, as the lattice has it. */
#pragma once
#include "lattice/device.h"
#include "numerics/parameters.h"

/* Returns the viscosity in Pa s under a shear stress in Pa. */
double rheology_viscosity_under(const Case *c, double stress);

/* Returns the tables that operators/relaxation.h reads, on the device, or NULL for a Newtonian fluid. */
const float *rheology_upload(const Case *c, const Numerics *numerics, Device *device);
