#include "solver/create.h"

#include "case/extensions.h"
#include "lattice/bricks.h"
#include "numerics/dynamics.h"
#include "numerics/rheology.h"
#include "operators/registry.h"
#include "solver/initial.h"
#include "solver/level_coupling.h"
#include "solver/state_io.h"
#include "solver/step.h"
#include "solver/step_tables.h"
#include "solver/tuner.h"
#include "solver/walls.h"

/* Below these cell counts a step takes less time than its launches, so replaying a graph pays. The limit is lower for
 * populations, whose columns must be rewound for each replay. */
enum { REPLAY_MOMENT_CELLS = 4000000, REPLAY_POPULATION_CELLS = 200000 };
enum { MOST_REPLAYED_GRID_STEPS = 512 }; /* in one step of level 0 */

/* Below this share of fluid cells, it pays to test for the others. */
#define BUSY_SHARE 0.75

static void choose_kernels(Solver *solver) {
  const Numerics *n = &solver->setup->numerics;
  Device *device = solver->device;
  solver->kernels = *device->backend->kernels(n->variant);
  if (n->collision < COLLISION_added) return;
  const ExtensionKernels *added = extension_kernels(extension_find(collision_names[n->collision]),
                                                    device->backend->name, n->variant, &device->error);
  if (!added) return;
  solver->kernels.sweep = added->sweep;
  solver->kernels.update_listed = added->update_listed;
}

static LatticeView create_view(const GridSetup *grid, Device *device) {
  const Numerics *n = &grid->numerics;
  const double cs = grid->c->numerics.cs;
  return (LatticeView){.block = block_upload(device, &grid->voxels.block),
                       .mask = device_upload(device, grid->voxels.mask, grid->voxels.block.length),
                       .has_idle_cells =
                           (double)grid->voxels.fluid_cells < BUSY_SHARE * box_cells(grid->voxels.grid->extent),
                       .features = grid->features,
                       .bulk = grid->dynamics[DYNAMICS_BULK],
                       .dynamics = device_upload(device, grid->dynamics, sizeof grid->dynamics),
                       .qr = number(36 * QR_CONSTANT * (n->turbulence == TURBULENCE_QR)),
                       .smagorinsky = number(18 * G_SQRT2 * cs * cs),
                       .magic = number(grid->c->numerics.magic),
                       .rheology = rheology_upload(grid->c, n, device),
                       .fixed = grid->fixed};
}

static bool gains_from_replay(const Solver *solver) {
  const Setup *setup = solver->setup;
  double steps = 0, cells = 0;
  FOR_EACH_GRID(grid, setup) {
    const size_t stored = numerics_is_sparse(&grid->numerics) ? grid->voxels.fluid_cells : grid->voxels.block.length;
    steps += ldexp(1, grid->numerics.level);
    cells += ldexp((double)stored, grid->numerics.level);
  }
  const bool shifts = setup->numerics.variant.storage == STORAGE_POPULATIONS;
  return solver->device->backend->graph_begin && !solver->timings && world_size(setup->world) == 1 &&
         steps <= MOST_REPLAYED_GRID_STEPS && cells / steps < (shifts ? REPLAY_POPULATION_CELLS : REPLAY_MOMENT_CELLS);
}

static bool models_join_levels(const GridSetup *grid) {
  FOR_EACH_USED_MODEL(row, grid)
    if (models[row]->joins_levels) return true;
  return false;
}

static int add_timer(const Solver *solver, const char *name) {
  return name ? timings_add_stage(solver->timings, name) : 0;
}

/* Adds the columns of timings.csv, in the order of a step. */
static void add_timers(const Lattice *lattice) {
  Solver *solver = lattice->solver;
  Timers *timers = &solver->timers;
  const Stage *stages = lattice->storage->stages(lattice);
  FOR_EACH_USED_MODEL(row, lattice->grid) timers->before_flow[row] = add_timer(solver, models[row]->before_flow.name);
  for (int i = 0; stages[i].queue; i++) timers->storage[i] = add_timer(solver, stages[i].name);
  FOR_EACH_USED_MODEL(row, lattice->grid) timers->after_flow[row] = add_timer(solver, models[row]->after_flow.name);
  timers->forces = add_timer(solver, "forces");
  if (solver->setup->hierarchy.count > 1) timers->coupling = add_timer(solver, "coupling");
  FOR_EACH_USED_MODEL(row, lattice->grid)
    timers->after_coupling[row] = add_timer(solver, models[row]->after_coupling.name);
}

static void create_lattice(Solver *solver, const GridSetup *grid) {
  static const Storage *const storages[] = {[STORAGE_POPULATIONS] = &population_storage,
                                            [STORAGE_MOMENTS] = &moment_storage,
                                            [STORAGE_SPARSE] = &sparse_storage};
  Device *device = solver->device;
  Lattice *lattice = &solver->lattices[grid_index(grid)];
  *lattice = (Lattice){solver,
                       grid,
                       device,
                       &solver->kernels,
                       storages[grid->numerics.variant.storage],
                       .arguments.view = create_view(grid, device)};
  FixedGrid *fixed = &lattice->arguments.view.fixed;
  fixed->mask = lattice->arguments.view.mask;
  fixed->clipped = lattice_parent(lattice) ? solver->lattices->arguments.view.fixed.clipped
                                           : device_allocate(device, MEMORY_DEVICE, sizeof(uint64_t));
  lattice->totals = device_allocate(device, MEMORY_DEVICE, lattice_totals_bytes(lattice));
  walls_create(lattice);
  step_tables_create(lattice);
  lattice->storage_state = g_malloc0(lattice->storage->state_bytes);
  lattice->storage->create(lattice);
  device_need_scratch(device, initial_scratch_bytes(grid));
  Lattice *parent = lattice_parent(lattice);
  if (parent) lattice->coupling = coupling_create(lattice);
  if (parent && !parent->branch.is_used && !models_join_levels(grid))
    parent->branch =
        (Branch){true, device_stream(device, false), device_event(device, false), device_event(device, false)};
  FOR_EACH_USED_MODEL(row, grid) {
    lattice->model_states[row] = g_malloc0(models[row]->state_bytes);
    if (models[row]->create) models[row]->create(lattice);
  }
  add_timers(lattice);
}

Solver *solver_create(const Setup *setup, Device *device, int slabs, Timings *timings) {
  Solver *solver = g_new(Solver, 1);
  *solver = (Solver){setup, device, g_new0(Lattice, setup->hierarchy.count), .slabs = slabs, .timings = timings};
  choose_kernels(solver);
  solver->replays = gains_from_replay(solver);
  FOR_EACH_GRID(grid, setup) create_lattice(solver, grid);
  for (int row = 0; controllers[row]; row++) solver->controller_states[row] = controllers[row]->create(solver);
  return solver;
}

static void free_lattice(Lattice *lattice) {
  FOR_EACH_USED_MODEL(row, lattice->grid) {
    if (models[row]->free) models[row]->free(lattice);
    g_free(lattice->model_states[row]);
  }
  communicator_free(lattice->halo);
  walls_free(lattice);
  coupling_free(lattice->coupling);
  if (lattice->storage->free) lattice->storage->free(lattice);
  g_free(lattice->storage_state);
  step_tables_free(lattice);
}

void solver_free(Solver *solver) {
  if (!solver) return;
  if (solver->graph) solver->device->backend->graph_free(solver->graph);
  FOR_EACH_CONTROLLER(row, solver) g_free(solver->controller_states[row]);
  FOR_EACH_LATTICE(lattice, solver) free_lattice(lattice);
  g_free(solver->lattices);
  g_free(solver);
}

static void reset(Solver *solver) {
  const Device *device = solver->device;
  device->backend->zero(device->main, solver->lattices->arguments.view.fixed.clipped, sizeof(uint64_t));
  FOR_EACH_LATTICE(lattice, solver) {
    const GArray *values = lattice->grid->values.values;
    lattice->step = lattice->phase = 0;
    device->backend->copy(device->main, lattice->arguments.view.links.values, values->data,
                          values->len * sizeof(LinkValue));
    device->backend->zero(device->main, lattice->totals, lattice_totals_bytes(lattice));
  }
  solver->frozen = (FrozenFlow){0};
  solver->spared_steps = 0;
  FOR_EACH_CONTROLLER(row, solver) controllers[row]->reset(solver->controller_states[row], solver);
}

/* A model may read the flow and change it as it starts, so the other models are brought up to date before each. */
static void start_lattice(Lattice *lattice, bool resumed, Error *error) {
  step_tables_fill(lattice, 0);
  if (!resumed) initial_set(lattice, error);
  FOR_EACH_USED_MODEL(row, lattice->grid) {
    if (!models[row]->start) continue;
    lattice_refresh(lattice);
    models[row]->start(lattice, resumed, error);
  }
}

bool solver_restart(Solver *solver, Archive *checkpoint, Error *error) {
  reset(solver);
  if (checkpoint) serialise_solver(checkpoint, solver);
  FOR_EACH_LATTICE(lattice, solver) start_lattice(lattice, checkpoint, error);
  if (!checkpoint) solver_update_controllers(solver);
  FOR_EACH_LATTICE(lattice, solver) lattice_refresh(lattice);
  device_finish(solver->device, error);
  return world_agree(solver->setup->world, error);
}

bool solver_start(Solver *solver, Archive *checkpoint, Error *error) {
  FOR_EACH_LATTICE(lattice, solver) {
    step_tables_fill(lattice, 0);
    if (lattice->storage->in_place) tuner_choose_shape(lattice);
  }
  if (!solver_restart(solver, checkpoint, error)) return false;
  FOR_EACH_LATTICE(lattice, solver)
    if (!lattice->storage->in_place && !solver->setup->c->needs.phase) tuner_choose_shape(lattice);
  solver_record_graph(solver);
  device_finish(solver->device, error);
  return world_agree(solver->setup->world, error);
}
