/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/zones/kernels_force.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(ZoneKernels, zones) = {begin_zone_force, end_zone_force, sum_zone};
