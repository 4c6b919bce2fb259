/* The two layers of cells on a modelled wall, which lie below its sample. In a boundary layer that holds no eddies,
 * Smagorinsky's constant alone lets friction bring them to a halt, and the flow leaves every curve; so they get the
 * mixing length that the law assumes. That is done on bodies, and on the faces of a domain with an inlet. Without one
 * the flow makes eddies of its own along a face, which more mixing would damp. */
#pragma once
#include "setup/setup.h"

/* Prandtl's kappa y in the middle of the layer, with the damping of van Driest (1956); in cells. */
double wall_layer_mixing_length(const GridSetup *setup);

/* Gives those cells their dynamics, halo included, and adds the feature if there are any. Collective. */
void wall_layer_mark(GridSetup *setup);
