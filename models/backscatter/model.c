/* Stochastic backscatter: a random force that stands for the eddies that are smaller than a cell. It starts the
 * turbulence of a separated shear layer, which the cells would keep laminar for too long (kernels_potential.h). */
#include "models/backscatter/kernels.h"
#include "solver/model_kernels.h"

DEFINE_MODEL_KERNELS(BackscatterKernels, backscatter)

extern const Model backscatter_model;

typedef struct {
  Columns potential;
  Communicator *halo;
  uint64_t *draws;
  int phase; /* the flow's steps since the last draw */
} Backscatter;

static Backscatter *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&backscatter_model)]; }

static bool is_used(const GridSetup *grid) { return grid->numerics.backscatter; }

static void create(Lattice *lattice) {
  const Block *block = &lattice->grid->voxels.block;
  Backscatter *state = state_of(lattice);
  state->draws = device_allocate(lattice->device, MEMORY_DEVICE, sizeof(uint64_t));
  state->potential = (Columns){.width = {sizeof(uint32_t)}, .count = 1};
  state->potential.column[0] = device_allocate(lattice->device, MEMORY_DEVICE, block->length * sizeof(uint32_t));
  state->halo = lattice_halo_create(lattice, &state->potential, 1);
}

static void free_state(Lattice *lattice) { communicator_free(state_of(lattice)->halo); }

/* The random numbers follow from the step, so a checkpoint needs none of this state. */
static void start(Lattice *lattice, bool resumed G_GNUC_UNUSED, Error *error) {
  const uint64_t draws = divide_up((size_t)lattice->step, BACKSCATTER_STEPS);
  state_of(lattice)->phase = (int)(lattice->step % BACKSCATTER_STEPS);
  lattice->device->backend->copy(lattice->device->main, state_of(lattice)->draws, &draws, sizeof draws);
  device_finish(lattice->device, error);
}

static void stir(Lattice *lattice) {
  Backscatter *state = state_of(lattice);
  Stream stream = lattice->device->main;
  const BackscatterArguments a = {lattice_view(lattice), (uint32_t *)(void *)state->potential.column[0], state->draws};
  kernels_of(lattice)->draw_potential(stream, a.view.block.length, &a);
  communicator_exchange(state->halo, stream, &state->potential);
  kernels_of(lattice)->add_curl(stream, a.view.block.length, &a);
}

static void before_flow(Lattice *lattice) {
  Backscatter *state = state_of(lattice);
  if (state->phase == 0) stir(lattice);
  state->phase = (state->phase + 1) % BACKSCATTER_STEPS;
}

/* A recorded graph of steps begins with a draw. */
_Static_assert(BATCH_STEPS % BACKSCATTER_STEPS == 0, "a graph must end where it began");
static bool can_replay(const Lattice *lattice) { return state_of(lattice)->phase == 0; }

const Model backscatter_model = {.name = "backscatter",
                                 .state_bytes = sizeof(Backscatter),
                                 .is_used = is_used,
                                 .create = create,
                                 .free = free_state,
                                 .start = start,
                                 .before_flow = {"backscatter", before_flow},
                                 .can_replay = can_replay};
