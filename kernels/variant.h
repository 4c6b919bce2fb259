/* All the kernels that are written once for both back ends. A back end includes its launch header, then this, and then
 * makes its table with VARIANT_KERNELS from its own sweep. */
#pragma once

// clang-format off
#ifdef WHORL_MOMENTS
#include "kernels/moment_step.h"
#define LINK_KERNELS NULL, NULL
#else
#include "kernels/population_step.h"
#define LINK_KERNELS read_links, write_links
#endif
#include "kernels/coupling.h"
#include "kernels/initial.h"
#include "kernels/observe.h"
#include "kernels/sums.h"
#include "kernels/wall_model.h"
// clang-format on

#define VARIANT_KERNELS(shapes, sweep)                                                                                 \
  {                                                                                                                    \
    shapes, sweep, update_listed, LINK_KERNELS, initialise, sum_flow, sum_hashes, sum_links, evaluate, select_cells,   \
        accumulate, lend_samples, model_walls, sample_cells, fill_from_donors, fill_from_children, add_mass            \
  }
