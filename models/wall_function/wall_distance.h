/* Finds each cell's distance to the nearest modelled wall. */
#pragma once
#include "setup/setup.h"

/* Returns a column of the block with the distances in cells, each plus its wall's roughness length. It is negative
 * where that wall's layer is laminar. The caller frees it. */
float *wall_distances(const GridSetup *grid);

/* Returns whether a face of the domain is a modelled wall, wholly or in part. */
bool face_is_modelled(const GridSetup *grid, int face, double *roughness);
