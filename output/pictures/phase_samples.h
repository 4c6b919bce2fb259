/* The share of `liquid` or `second_fluid` among an output's samples of the fluid. */
#pragma once
#include "output/pictures/fluid_samples.h"
#include "render/phase_surface.h"

/* Adds the quantities that the functions below need, after the output's own. */
void phase_samples_add(Output *output);

/* Takes the numbers out of the gathered points that have no such flow: all within moving bodies, and those of the
 * present flow in the gas over a liquid. Returns the sampler of the share. */
Sampler phase_samples_blank(const Output *output, const SampledField *field);

/* `within` counts from the domain's origin. */
PhaseShape phase_samples_shape(const Output *output, Sampler share, double value, Bounds within);

/* Returns whether the picture draws the first fluid, as the denser. phase_samples_blank then returns its share. */
bool phase_samples_show_first_fluid(const Output *output);
