/* The flow of two fluids in a pore space, in lattice units. kernels/drainage.h has the model.
 *
 * Only the state of rest is wanted, so both fluids have the density and the viscosity at which it comes soonest. At
 * rest each fluid has its reservoir's pressure everywhere. Each cell therefore exchanges fluid with the reservoir
 * directly, which spares the slow flow along the whole specimen. All the functions are collective. */
#pragma once
#include "solver/drainage/pore_lattice.h"

#define LATTICE_TENSION 0.1

/* `angle` is in radians, through the wetting fluid. */
PoreLattice two_fluids_create(const PoreSpace *space, const World *world, const Hardware *hardware, double angle);

/* `shares` has the non-wetting fluid's share of every pore of the space. Setting them also stops the flow. */
void two_fluids_set(PoreLattice *lattice, const float *shares);
bool two_fluids_get(const PoreLattice *lattice, float *shares, Error *error);

/* Queues so many steps. */
void two_fluids_advance(PoreLattice *lattice, double capillary_pressure, int steps);
