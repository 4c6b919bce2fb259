/* The table of this model's kernels. The build compiles it for each variant and back end. They need moments. */
#pragma once
#ifdef WHORL_MOMENTS
#include "models/moving_bodies/kernels_links.h"
#include "models/moving_bodies/kernels_loads.h"
// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(BodyKernels, moving_bodies) = {find_cells, cast_cells,   bounce_off_body,
                                             apply_body, mark_covered, fit_loads};
#else
#include "models/moving_bodies/kernels.h"
// NOLINTNEXTLINE(misc-definitions-in-headers)
MODEL_KERNELS(BodyKernels, moving_bodies) = {NULL};
#endif
