/* Brings an output's quantities in the fluid to rank 0, as a field to draw. Where the cells are more than a picture can
 * show, it takes only every second or third. Positions count from the domain's origin. Collective. */
#pragma once
#include "output/output.h"
#include "render/sampled_field.h"

typedef struct FluidSamples FluidSamples;

/* Sets the cells of all the output's parts, whose quantities must be set. `within` is in m. The channels are the
 * quantities' components in turn, without their offsets. */
FluidSamples *fluid_samples_create(Output *output, Bounds within, double most_numbers);
void fluid_samples_free(FluidSamples *samples);
/* Returns the sampler of one quantity, in a field that has those of the output in turn. */
Sampler output_sampler(const Output *output, const SampledField *field, int quantity);
/* Queues the present values. Output.source must be the samples. */
void fluid_samples_queue(Output *output);
/* On the writer's thread, after those values: returns the field, which has grids only on rank 0. */
const SampledField *fluid_samples_gather(FluidSamples *samples, const World *world);
