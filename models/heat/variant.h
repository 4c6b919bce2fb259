/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/heat/kernels_levels.h"
#include "models/heat/kernels_surfaces.h"
#ifdef __CUDACC__
#include "models/heat/sweep_cuda.cuh"
#else
#include "models/heat/rows_cpu.h"
#endif

#ifdef WHORL_MOMENTS
#include "models/heat/kernels_moving.h"
#define MOVING_KERNELS advect_moving, settle_moving
#else
#define MOVING_KERNELS NULL, NULL
#endif

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(AdvectionKernels, heat) = {advect,
                                         advect_linked,
                                         add_source,
                                         add_age,
                                         start_advected,
                                         sum_content,
                                         sum_sides,
                                         hash_advected,
                                         pack_advected,
                                         advect_from_donors,
                                         advect_from_children,
                                         register_fluxes,
                                         reflux,
                                         find_draws,
                                         find_temperatures,
                                         find_patch_heat,
                                         MOVING_KERNELS};
