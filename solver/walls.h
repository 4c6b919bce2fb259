/* A grid's links and wall patches on the device. Every function is collective. */
#pragma once
#include "solver/solver.h"

/* Uploads the links into the lattice's view, and the rest into Lattice.walls. */
void walls_create(Lattice *lattice);
void walls_free(Lattice *lattice);
/* Fetches the flow at the patches' matching points that lie on other ranks. */
void walls_fetch_matching_points(Lattice *lattice);
/* Returns the table of the law of the wall, which the device owns. */
const float *walls_upload_law(Device *device);
