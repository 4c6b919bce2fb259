/* All the kernels that are written once for both back ends. A back end includes its launch header, its listed cells of
 * moments, its coupling of levels and this, and then makes its table with VARIANT_KERNELS from its own sweeps and
 * TILE_LIMITS. */
#pragma once

// clang-format off
#ifdef WHORL_MOMENTS
#define LINK_KERNELS NULL, NULL, NULL
#else
#include "kernels/population_links.h"
#define LINK_KERNELS read_links, write_links, copy_sparse_cells
#endif
#include "kernels/level_scalars.h"
#include "kernels/initial.h"
#include "kernels/observe.h"
#include "kernels/reductions.h"
// clang-format on

// clang-format off
#define VARIANT_KERNELS(shapes, sweep) {                                                                               \
  TILE_LIMITS, shapes, sweep, update_listed, LINK_KERNELS, initialise, sum_flow, sum_density, sum_hashes, sum_links, sum_gaps,               \
  take_link_outflows, sum_pressure_errors, evaluate, select_cells, accumulate, pack_moments, pack_interface_cells,     \
  fill_from_donors, fill_from_children, scalars_from_donors, scalars_from_children, add_mass}
// clang-format on
