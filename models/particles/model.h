/* The resolved particles on the device, as a model. */
#pragma once
#include "solver/solver.h"

/* All of them, on the device. */
const Particle *particles_on_device(const Solver *solver);
/* A copy on the host, good until the next call. */
const Particle *particles_fetch(Solver *solver);
