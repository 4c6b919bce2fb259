/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/backscatter/kernels_potential.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(BackscatterKernels, backscatter) = {draw_potential, add_curl};
