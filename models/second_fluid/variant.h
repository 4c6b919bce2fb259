/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/second_fluid/kernels.h"

// NOLINTBEGIN(misc-definitions-in-headers): each unit gives it another name
#if defined(WHORL_MOMENTS) && !defined(WHORL_FIXED16)
#include "models/second_fluid/kernels_listed.h"
#include "models/second_fluid/kernels_wetting.h"
#ifdef __CUDACC__
#include "models/second_fluid/sweep_cuda.cuh"
#else
#include "models/second_fluid/vectors_cpu.h"
#endif

MODEL_KERNELS(FluidKernels, second_fluid) = {find_interface,         find_interface_at_walls, sweep_mixture,
                                             update_listed_mixtures, find_distances,          damp,
                                             save_pressure,          restore_pressure,        sum_share_hashes};
#else
MODEL_KERNELS(FluidKernels, second_fluid) = {0};
#endif
// NOLINTEND(misc-definitions-in-headers)
