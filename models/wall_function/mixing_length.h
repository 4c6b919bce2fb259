/* The wall layer: the two layers of cells on a modelled wall, below its matching point. In a boundary layer without
 * resolved eddies, Smagorinsky's constant alone lets friction stop these cells, and the flow separates from every
 * curve. So they get the mixing length that the law of the wall assumes.
 *
 * This applies on bodies, and on the faces of a domain with an inlet. Without an inlet the flow makes eddies of its own
 * along a face, which more mixing would damp. */
#pragma once
#include "setup/setup.h"

/* Returns Prandtl's mixing length kappa y in the middle of the layer, in cells, with the damping of van Driest
 * (1956). */
double wall_layer_mixing_length(const GridSetup *grid);

/* Marks the wall layer in the mask, halo included, and sets FEATURE_WALL_LAYER if it has any cells. Collective. */
void wall_layer_mark(GridSetup *grid);
