/* The wall function. Before each step it gives every modelled patch the slip velocity at which its links take the
 * stress of the law of the wall. The slip follows from the flow alone, so checkpoints hold nothing of it. */
#include "models/wall_function/kernels.h"
#include "models/wall_function/mixing_length.h"
#include "solver/model_kernels.h"
#include "solver/walls.h"

DEFINE_MODEL_KERNELS(WallKernels, wall_function)

static bool is_used(const GridSetup *grid) { return grid->walls.any_modelled; }

/* A Slip is four scalars, and the first has index 1. */
static void create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  LatticeView *view = &lattice->arguments.view;
  const double mixing = wall_layer_mixing_length(grid);
  view->wall_layer = number(18 * G_SQRT2 * mixing * mixing);
  if (grid->walls.modelled)
    view->links.slips = device_allocate(lattice->device, MEMORY_DEVICE,
                                        4 * numerics_scalar_bytes(&grid->numerics) * (grid->walls.modelled + 1));
}

static void set_slips(Lattice *lattice) {
  const PatchArguments a = {lattice_view(lattice), lattice->walls.patches};
  kernels_of(lattice)->set_slips(lattice->device->main, lattice->grid->walls.modelled, &a);
}

static void before_flow(Lattice *lattice) {
  walls_fetch_matching_points(lattice);
  set_slips(lattice);
}

const Model wall_function_model = {.name = "wall_function",
                                   .mark_cells = wall_layer_mark,
                                   .is_used = is_used,
                                   .create = create,
                                   .before_flow = {"walls", before_flow},
                                   .refresh = set_slips};
