/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/particles/kernels_cells.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(ParticleKernels, particles) = {move_particles,   find_bins,       count_neighbours, list_neighbours,
                                             gather_particles, add_other_grids, press_on_larger,  respond_particles,
                                             push_particles,   place_particles, fill_particles};
