/* The table of this model's kernels. The build compiles it for each variant and back end. They need moments. */
#pragma once
#ifdef WHORL_MOMENTS
#include "models/moving_bodies/kernels_links.h"
// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(BodyKernels, moving_bodies) = {bounce_off_body, apply_body};
#else
#include "models/moving_bodies/kernels.h"
// NOLINTNEXTLINE(misc-definitions-in-headers)
MODEL_KERNELS(BodyKernels, moving_bodies) = {NULL, NULL};
#endif
