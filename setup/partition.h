/* Shares the domain among the ranks. */
#pragma once
#include "setup/setup.h"

/* Sets a grid's decomposition, and its voxels without their links. Collective. */
bool partition_domain(GridSetup *grid, const Hardware *hardware, Error *error);

/* Does only the first pass of partition_domain, with boxes of equal size. Collective. */
bool partition_equally(GridSetup *grid, const Hardware *hardware, Error *error);

/* Frees the triangles that are far from the rank's cells, once the solver and the outputs have been created. Rank 0
 * keeps all, since it writes the surfaces. */
void partition_meshes(Setup *setup);
