/* The two layers of cells on a body whose wall is modelled. They lie below the model's sample, and hold no eddies; with
 * Smagorinsky's constant alone, friction would bring them to a halt and the flow would leave every curve. They get the
 * mixing length that the law of the wall assumes. */
#pragma once
#include "solver/setup.h"

/* Prandtl's kappa y in the middle of the layer, with the damping of van Driest (1956); in cells. */
double wall_layer_mixing_length(const Setup *setup);

/* Gives those cells their dynamics, halo included, and adds the feature if there are any. Collective. */
void wall_layer_mark(Setup *setup);
