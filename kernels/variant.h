/* All the kernels that are written once for both back ends. A back end includes its launch header, then this, and then
 * makes its table with VARIANT_KERNELS from its own sweeps. */
#pragma once

// clang-format off
#ifdef WHORL_MOMENTS
#include "kernels/moment_step.h"
#define LINK_KERNELS NULL, NULL, NULL
#else
#include "kernels/population_links.h"
#define LINK_KERNELS read_links, write_links, copy_sparse_cells
#endif
#include "models/heat/kernels_levels.h"
#include "kernels/level_coupling.h"
#include "kernels/initial.h"
#include "kernels/observe.h"
#include "models/particles/kernels_cells.h"
#include "kernels/reductions.h"
#include "models/tracers/kernels_motion.h"
#include "models/wall_function/kernels_slip.h"
// clang-format on

// clang-format off
#define VARIANT_KERNELS(shapes, sweep, advect) {                                                                       \
  shapes, sweep, update_listed, LINK_KERNELS, initialise, sum_flow, sum_density, sum_hashes, sum_links, take_link_outflows,   \
  sum_pressure_errors, evaluate, select_cells, accumulate, pack_moments, model_walls, pack_interface_cells, fill_from_donors,           \
  fill_from_children, add_mass,                                                                                        \
  {advect, advect_linked, add_source, start_advected, sum_content, sum_sides, hash_advected, pack_advected,          \
   advect_from_donors, advect_from_children, register_fluxes, reflux},                                             \
  {move_particles, find_bins, count_neighbours, list_neighbours, gather_particles, respond_particles, push_particles,  \
   place_particles, fill_particles},                                                                                   \
  {launch_tracers, move_tracers}}
// clang-format on
