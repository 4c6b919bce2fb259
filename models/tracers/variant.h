/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/tracers/kernels_motion.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(TracerKernels, tracers) = {launch_tracers, move_tracers, find_in_ghosts};
