/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/wall_function/kernels.h"
#include "models/wall_function/kernels_slip.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(WallKernels, wall_function) = {model_walls};
