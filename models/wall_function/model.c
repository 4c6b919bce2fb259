/* Turbulent boundary layers that the cells do not resolve. A transported eddy viscosity mixes them
 * (kernels_transport.h), and the wall under them takes the stress of the law of the wall (kernels_law.h and
 * kernels_walls.h). */
#include "models/wall_function/matching_points.h"
#include "models/wall_function/shared_records.h"
#include "models/wall_function/wall_cells.h"
#include "models/wall_function/wall_distance.h"
#include "solver/level_coupling.h"
#include "solver/model_kernels.h"
#include "solver/reductions.h"
#include "solver/state_io.h"
#include "solver/walls.h"

DEFINE_MODEL_KERNELS(WallKernels, wall_function)

/* The friction velocity over the speed, in a typical turbulent flow. */
#define TYPICAL_FRICTION 0.04
/* The wind brings its own eddies, which an eddy viscosity would damp. So it has that only this many cells high. */
#define WIND_MODELLED_HEIGHT 1

extern const Model wall_function_model;

typedef struct {
  MatchingPoints matching;
  WallCells walls;
  SplitRecords cells, points, apertures; /* these replace the arrays of `matching` and `walls` */
} WallPlan;

typedef struct {
  WallArguments walls;
  TransportArguments transport;
  Columns fields; /* the working variable and the eddy viscosity */
  RemoteBuffer velocities, states, to_fine, to_coarse;
  Communicator *halo;
  int phase; /* the flow's steps since the last transport */
} WallFunction;

static WallPlan *plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&wall_function_model)]; }
static WallFunction *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&wall_function_model)]; }

/* The eddy viscosity crosses from level to level, so all grids have it or none. */
static bool is_used(const GridSetup *grid) {
  FOR_EACH_GRID(other, grid->whole)
    if (other->modelled.any) return true;
  return false;
}

static bool plan(Setup *setup, Error *error G_GNUC_UNUSED) {
  FOR_EACH_GRID(grid, setup) {
    grid->features |= FEATURE_EDDY_FIELD;
    WallPlan *p = plan_of(grid);
    p->matching = matching_points_find(grid);
    p->points = split_records_create(p->matching.points, OWN_POINT_BYTES);
    g_clear_pointer(&p->matching.points, g_array_unref);
    p->walls = wall_cells_find(grid);
    p->cells = split_records_create(p->walls.cells, OWN_CELL_BYTES);
    g_clear_pointer(&p->walls.cells, g_array_unref);
    p->apertures = split_records_create(p->walls.apertures, OWN_APERTURE_BYTES);
    g_clear_pointer(&p->walls.apertures, g_array_unref);
  }
  return true;
}

static void free_plan(GridSetup *grid) {
  matching_points_free(&plan_of(grid)->matching);
  wall_cells_free(&plan_of(grid)->walls);
  split_records_free(&plan_of(grid)->cells);
  split_records_free(&plan_of(grid)->points);
  split_records_free(&plan_of(grid)->apertures);
}

static size_t wall_cell_count(const Lattice *lattice) { return plan_of(lattice->grid)->cells.own->len; }

static void create_walls(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const MatchingPoints *matching = &plan_of(grid)->matching;
  const WallCells *walls = &plan_of(grid)->walls;
  WallFunction *state = state_of(lattice);
  Device *device = lattice->device;
  /* A Slip is four scalars and a WallLoad eight. The first of each has index 1. */
  const size_t four = 4 * numerics_scalar_bytes(&grid->numerics), patches = plan_of(grid)->points.own->len + 1;
  lattice->arguments.view.links.slips = device_allocate(device, MEMORY_DEVICE, four * patches);
  lattice->arguments.view.links.loads = device_allocate(device, MEMORY_DEVICE, 2 * four * patches);
  state->velocities = lattice_remote_buffer(lattice, &matching->cells, grid->c->dimensions + 1);
  state->states = lattice_remote_buffer(lattice, &walls->states, 3 + grid->c->dimensions);
  state->walls = (WallArguments){
      .cells = split_records_upload(device, &plan_of(grid)->cells),
      .points = split_records_upload(device, &plan_of(grid)->points),
      .apertures = split_records_upload(device, &plan_of(grid)->apertures),
      .rows = device_upload_array(device, matching->rows),
      .velocities = state->velocities.packed,
      .states = state->states.packed,
      .send_list = state->velocities.cells,
      .send_walls = device_upload_array(device, walls->send_walls),
      .law = walls_upload_law(device),
      .guesses = device_allocate(device, MEMORY_DEVICE,
                                 interleaved_bytes(wall_cell_count(lattice), GUESS_SCALARS * four / 4))};
}

/* A flow that a force drives round a periodic domain has no start to its boundary layers, so it starts fully mixed.
 * So does the wind. */
static double undisturbed_mixing(const GridSetup *grid) {
  const Case *c = grid->c;
  const Units *units = &grid->numerics.units;
  if (c->atmosphere) return KARMAN * c->atmosphere->friction / units_velocity(units);
  const bool is_driven = vec_length(c->acceleration) + vec_length(c->mean_velocity) > 0;
  return is_driven && case_is_closed(c)
             ? KARMAN * TYPICAL_FRICTION * c->reference.velocity * units->time_step / units->spacing
             : 0;
}

static void create_transport(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const Block *block = &grid->voxels.block;
  WallFunction *state = state_of(lattice);
  Device *device = lattice->device;
  const size_t width = numerics_scalar_bytes(&grid->numerics);
  state->fields = (Columns){.width = {(uint8_t)width, (uint8_t)width}, .count = 2};
  for (int k = 0; k < 2; k++) state->fields.column[k] = device_allocate(device, MEMORY_DEVICE, block->length * width);
  lattice->arguments.view.eddy_viscosity = state->fields.column[1];
  g_autofree float *distances = device->dry ? NULL : wall_distances(grid);
  state->transport = (TransportArguments){.distance = device_upload(device, distances, block->length * sizeof(float)),
                                          .working = state->fields.column[0],
                                          .next = device_allocate(device, MEMORY_DEVICE, block->length * width),
                                          .mixing = number(undisturbed_mixing(grid)),
                                          .modelled_height = number(grid->c->atmosphere ? WIND_MODELLED_HEIGHT : 0),
                                          .totals = &lattice->totals[TOTALS_HASH]};
  state->walls.distance = state->transport.distance;
  state->halo = lattice_halo_create(lattice, &state->fields, 1);
  if (!lattice_parent(lattice)) return;
  state->to_fine = lattice_remote_buffer(lattice, &grid->interface.fine.remote, 1);
  state->to_coarse = lattice_remote_buffer(lattice, &grid->interface.coarse.remote, 1);
}

static void create(Lattice *lattice) {
  create_walls(lattice);
  create_transport(lattice);
}

static void free_state(Lattice *lattice) {
  WallFunction *state = state_of(lattice);
  remote_buffer_free(&state->velocities);
  remote_buffer_free(&state->states);
  remote_buffer_free(&state->to_fine);
  remote_buffer_free(&state->to_coarse);
  communicator_free(state->halo);
}

static TransportArguments transport_arguments(const Lattice *lattice) {
  TransportArguments a = state_of(lattice)->transport;
  a.view = lattice_view(lattice);
  return a;
}

static void exchange(Lattice *lattice) {
  WallFunction *state = state_of(lattice);
  communicator_defer(state->halo, lattice->device->main, &state->fields);
}

static void complete_exchange(Lattice *lattice) {
  WallFunction *state = state_of(lattice);
  communicator_complete(state->halo, lattice->device->main, &state->fields);
}

static void start(Lattice *lattice, bool resumed, Error *error G_GNUC_UNUSED) {
  TransportArguments a = transport_arguments(lattice);
  a.resumed &= resumed;
  kernels_of(lattice)->start(lattice->device->main, a.view.block.length, &a);
  exchange(lattice);
  state_of(lattice)->phase = (int)(lattice->step % TRANSPORT_STEPS);
}

static WallArguments wall_arguments(const Lattice *lattice) {
  WallArguments a = state_of(lattice)->walls;
  a.view = lattice_view(lattice);
  a.next_working = state_of(lattice)->phase == 0 ? state_of(lattice)->transport.next : NULL;
  return a;
}

static void guess_cells(Lattice *lattice) {
  const WallArguments a = wall_arguments(lattice);
  Stream stream = lattice->device->main;
  if (!lattice->grid->modelled.any) return;
  kernels_of(lattice)->pack_velocities(stream, plan_of(lattice->grid)->matching.cells.send_list->len, &a);
  remote_buffer_exchange(&state_of(lattice)->velocities, stream);
  kernels_of(lattice)->guess_cells(stream, wall_cell_count(lattice), &a);
}

static void correct_cells(Lattice *lattice) {
  const WallArguments a = wall_arguments(lattice);
  Stream stream = lattice->device->main;
  if (!lattice->grid->modelled.any) return;
  kernels_of(lattice)->solve_cells(stream, plan_of(lattice->grid)->walls.send_walls->len, &a);
  remote_buffer_exchange(&state_of(lattice)->states, stream);
  kernels_of(lattice)->relieve_cells(stream, plan_of(lattice->grid)->walls.send_walls->len, &a);
  remote_buffer_exchange(&state_of(lattice)->states, stream);
  kernels_of(lattice)->correct_cells(stream, wall_cell_count(lattice), &a);
}

static void transport(Lattice *lattice) {
  const TransportArguments a = transport_arguments(lattice);
  Stream stream = lattice->device->main;
  kernels_of(lattice)->transport(stream, a.view.block.length, &a);
  kernels_of(lattice)->transport_linked(stream, a.view.links.cell_count, &a);
}

static void before_flow(Lattice *lattice) {
  guess_cells(lattice);
  if (state_of(lattice)->phase == 0) transport(lattice);
}

/* The flow must collide with the viscosity that the guess had, so the new one counts only from the next step. */
static void after_flow(Lattice *lattice) {
  WallFunction *state = state_of(lattice);
  correct_cells(lattice);
  if (state->phase == 0) {
    TransportArguments a = transport_arguments(lattice);
    FOR_EACH_MOVING_WALL(wall, lattice) {
      a.moving = wall->cells;
      kernels_of(lattice)->clear_moving(lattice->device->main, wall->most_cells, &a);
    }
    kernels_of(lattice)->finish(lattice->device->main, a.view.block.length, &a);
    exchange(lattice);
  }
  state->phase = (state->phase + 1) % TRANSPORT_STEPS;
}

/* A recorded graph of steps begins with a transport. */
static bool can_replay(const Lattice *lattice) { return state_of(lattice)->phase == 0; }

/* A checkpoint without this section starts the eddy viscosity afresh. */
static void serialise(Lattice *lattice, Archive *archive) {
  WallFunction *state = state_of(lattice);
  state->transport.resumed = archive_has(archive, "working viscosity");
  if (!state->transport.resumed) return;
  Columns working = state->fields;
  working.count = 1;
  serialise_cells(archive, "working viscosity", lattice, working);
}

static uint64_t hash(Lattice *lattice) {
  const TransportArguments a = transport_arguments(lattice);
  kernels_of(lattice)->sum_hashes(lattice->device->main, a.view.block.length, &a);
  const Totals totals = sums_take_totals(lattice, TOTALS_HASH);
  return totals_integer(&totals, 0);
}

/* The flow's ghost cells need their eddy viscosity, to turn the strain into a stress. */
static void before_ghosts(const GhostFill *fill) {
  /* The working variable has changed only if the fine grid's last two steps began with a transport. */
  if (state_of(fill->to_fine ? fill->to : fill->from)->phase != 2) return;
  RemoteBuffer *buffer = fill->to_fine ? &state_of(fill->to)->to_fine : &state_of(fill->from)->to_coarse;
  const WallKernels *kernels = kernels_of(fill->to);
  Stream stream = fill->to->device->main;
  EddyGhostArguments a = {transport_arguments(fill->from),
                          buffer->packed.column[0],
                          buffer->cells,
                          fill->donors,
                          fill->targets,
                          fill->restrictions,
                          fill->cell_ratio};
  kernels->pack_interface_cells(stream, fill->plan->remote.send_list->len, &a);
  remote_buffer_exchange(buffer, stream);
  a.transport = transport_arguments(fill->to);
  kernels->fill_from_children(stream, fill->plan->restrictions->len, &a);
  kernels->fill_from_donors(stream, fill->plan->donors->len - 1, &a);
  exchange(fill->to);
}

const Model wall_function_model = {.name = "wall_function",
                                   .plan_bytes = sizeof(WallPlan),
                                   .state_bytes = sizeof(WallFunction),
                                   .is_used = is_used,
                                   .plan = plan,
                                   .free_plan = free_plan,
                                   .create = create,
                                   .free = free_state,
                                   .start = start,
                                   .complete_halos = complete_exchange,
                                   .before_flow = {"walls", before_flow, .beside_sweep = true},
                                   .after_flow = {"cut_cells", after_flow},
                                   .refresh = guess_cells,
                                   .can_replay = can_replay,
                                   .serialise = serialise,
                                   .hash = hash,
                                   .before_ghosts = before_ghosts};
