/* The loads on walls as a field to draw, on rank 0. Positions count from the domain's origin. */
#pragma once
#include "output/output.h"
#include "render/sampled_field.h"

/* Puts the last frame of a surface output that serves a picture into the cells next to the walls. The channels are the
 * quantities' components in turn, without their offsets. The first call creates the field. */
void wall_samples_update(SampledField *field, const Output *walls);
