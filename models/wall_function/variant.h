/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/wall_function/kernels_levels.h"
#include "models/wall_function/kernels_walls.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(WallKernels, wall_function) = {
    pack_velocities, guess_cells,        solve_cells,          relieve_cells,      correct_cells,
    start_eddies,    transport_eddies,   finish_eddies,        hash_eddies,        transport_linked_eddies,
    pack_eddies,     eddies_from_donors, eddies_from_children, clear_moving_eddies};
