/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/inflow_turbulence/kernels_eddies.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(InflowKernels, inflow_turbulence) = {stir_inflow};
