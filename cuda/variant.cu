/* One variant's kernels on the GPU. The build compiles this file once for each, and names it WHORL_VARIANT. */
// clang-format off
#include "cuda/launch.cuh"
#include "kernels/level_coupling.h"
#include "kernels/variant.h"
#ifdef WHORL_MOMENTS
#include "cuda/listed_moments.cuh"
#include "cuda/moment_sweep.cuh"
#else
#include "cuda/population_sweep.cuh"
#endif
#include "lattice/variants.h"
// clang-format on

#define TILE_LIMITS                                                                                                    \
  { BRICK_TILE_WIDTH, BRICK_TILE_HEIGHT, 1024 }

extern const Kernels VARIANT_NAME(cuda_kernels_) = VARIANT_KERNELS(SHAPES, sweep);
