/* Two fluids that do not mix. This model steps the flow itself; mixture.h has the method. */
#include "models/second_fluid/plan.h"
#include "solver/initial.h"
#include "solver/model_kernels.h"
#include "solver/state_io.h"

DEFINE_MODEL_KERNELS(FluidKernels, second_fluid)

/* The steps that turn the sharp initial shares into the interface's profile, and their mobility. */
enum { PROFILE_STEPS = 24 };
#define PROFILE_MOBILITY 0.2F
/* The initial pressure settles in this many steps for each cell of the distance over which it varies. Without a force
 * it varies only around drops. */
enum { SETTLING_STEPS = 6, DROP_CELLS = 64, DAMPED_EVERY = 4 };

typedef struct {
  FluidArguments arguments; /* those that no step changes */
  float *shares[2];         /* by Lattice.phase */
  Communicator *share_halo, *flow_halo;
  const StepValues *at_rest; /* on the device: no force */
  Event forked, joined;
} TwoFluids;

static TwoFluids *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&second_fluid_model)]; }

static bool is_used(const GridSetup *grid) { return case_has_second_fluid(grid->c); }

/* A tile's ring reads the shares around it, and vectors reach past the last cell. */
static float *allocate_column(const Lattice *lattice) {
  const Block *block = &lattice->grid->voxels.block;
  const size_t margin = round_up(block->halo[2] * (size_t)block->stride[2] + block->stride[1] + 32, 32);
  float *column = device_allocate(lattice->device, MEMORY_DEVICE, (block->length + 2 * margin) * sizeof(float));
  return column ? column + margin : NULL;
}

static Columns as_columns(float *const *floats, int count) {
  Columns columns = {.count = count};
  for (int i = 0; i < count; i++) {
    columns.column[i] = (char *)floats[i];
    columns.width[i] = sizeof(float);
  }
  return columns;
}

static Columns share_columns(const FluidArguments *a, float *share) {
  return as_columns((float *[]){share, a->distance}, 2);
}

static Columns interface_columns(const Lattice *lattice) {
  const FluidArguments *a = &state_of(lattice)->arguments;
  return as_columns((float *[]){a->curvature, a->normal[0], a->normal[1], a->normal[2]},
                    1 + lattice->grid->c->dimensions);
}

static void create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const FluidPlan *plan = fluid_plan_of(grid);
  Device *device = lattice->device;
  TwoFluids *state = state_of(lattice);
  FluidArguments *a = &state->arguments;
  *a = (FluidArguments){.fluids = fluids_on_lattice(grid->c, &grid->numerics),
                        .distance = allocate_column(lattice),
                        .curvature = allocate_column(lattice),
                        .cells = lattice->arguments.cells,
                        .link_flows = device_upload(device, plan->link_flows, grid->voxels.link_count),
                        .wall_normals =
                            device_upload(device, plan->wall_normals, 3 * sizeof(float) * grid->sides.list->len),
                        .totals = device_allocate(device, MEMORY_DEVICE, sizeof(Totals))};
  for (int axis = 0; axis < grid->c->dimensions; axis++) a->normal[axis] = allocate_column(lattice);
  for (int i = 0; i < 2; i++) state->shares[i] = allocate_column(lattice);
  const Columns shares = share_columns(a, state->shares[0]),
                flow[] = {lattice_view(lattice).state, interface_columns(lattice)};
  state->share_halo = lattice_halo_create(lattice, &shares, 1);
  state->flow_halo = lattice_halo_create(lattice, flow, 2);
  state->at_rest = device_allocate(device, MEMORY_DEVICE, sizeof(StepValues));
  state->forked = device_event(device, false);
  state->joined = device_event(device, false);
  lattice->arguments.view.model_fields[PHASE_FIELD] = (FieldView){state->shares[0], number(1)};
}

static void free_state(Lattice *lattice) {
  communicator_free(state_of(lattice)->share_halo);
  communicator_free(state_of(lattice)->flow_halo);
}

static FluidArguments arguments_of(const Lattice *lattice) {
  FluidArguments a = state_of(lattice)->arguments;
  a.view = lattice->arguments.view;
  a.view.state = lattice->storage->columns(lattice);
  a.share = state_of(lattice)->shares[lattice->phase];
  a.next_share = state_of(lattice)->shares[!lattice->phase];
  return a;
}

static void find_interface(const Lattice *lattice, const FluidArguments *a) {
  kernels_of(lattice)->find_interface(lattice->device->main, a);
  kernels_of(lattice)->find_interface_at_walls(lattice->device->main, a->view.links.cell_count, a);
}

/* The messages and the listed cells, which include all that border another rank, go beside the sweep. */
static void update_cells(const Lattice *lattice, const FluidArguments *a) {
  const TwoFluids *state = state_of(lattice);
  const Device *device = lattice->device;
  const Columns flow[] = {a->view.state, interface_columns(lattice)};
  communicator_copy(state->flow_halo, device->main, flow);
  device->backend->event_record(state->forked, device->main);
  device->backend->stream_after(device->side, state->forked);
  communicator_start(state->flow_halo, device->side, flow);
  kernels_of(lattice)->sweep(device->main, a);
  communicator_finish(state->flow_halo, device->side, flow);
  kernels_of(lattice)->update_listed(device->side, lattice->grid->listed_count, a);
  device->backend->event_record(state->joined, device->side);
  device->backend->stream_after(device->main, state->joined);
}

static void exchange_shares(const Lattice *lattice, const FluidArguments *a, float *share) {
  const Columns columns = share_columns(a, share);
  communicator_exchange(state_of(lattice)->share_halo, lattice->device->main, &columns);
}

static void advance(const Lattice *lattice, const FluidArguments *a) {
  find_interface(lattice, a);
  update_cells(lattice, a);
  exchange_shares(lattice, a, a->next_share);
}

static void step_flow(Lattice *lattice) {
  FluidArguments a = arguments_of(lattice);
  a.next = lattice->arguments.next;
  a.record = lattice->arguments.record;
  advance(lattice, &a);
  lattice->arguments.view.model_fields[PHASE_FIELD].values = a.next_share;
}

static void prepare_shares(Lattice *lattice) {
  const FluidArguments a = arguments_of(lattice);
  kernels_of(lattice)->find_distances(lattice->device->main, a.view.block.length, &a);
  exchange_shares(lattice, &a, state_of(lattice)->shares[0]);
  lattice->arguments.view.model_fields[PHASE_FIELD].values = a.share;
}

static Columns spare_moments(const Lattice *lattice) { return field_find(&lattice->fields, "next moments")->home; }

/* Each step starts from the same fluid at rest, so only the shares change. */
static void form_profile(Lattice *lattice) {
  FluidArguments a = arguments_of(lattice);
  a.next = a.view.state;
  a.view.state = spare_moments(lattice);
  a.view.now = state_of(lattice)->at_rest;
  a.fluids.mobility = PROFILE_MOBILITY;
  a.fluids.tension = 0;
  a.is_settling = true;
  for (int k = 0; k < a.view.state.count; k++)
    lattice->device->backend->zero(lattice->device->main, a.view.state.column[k],
                                   a.view.block.length * a.view.state.width[k]);
  for (int step = 0; step < PROFILE_STEPS; step++) {
    a.share = state_of(lattice)->shares[step % 2];
    a.next_share = state_of(lattice)->shares[!(step % 2)];
    advance(lattice, &a);
  }
}

/* With the interface held in place, a damped flow tends to div(grad p / rho) = div(force / rho). That is the pressure
 * of incompressible fluids at the start, with its head and Laplace's jumps, so no sound is set off. The damping is
 * nearly critical for the longest wave, of which a domain with an outlet holds only a quarter. */
static void settle_pressure(Lattice *lattice, Error *error) {
  const Case *c = lattice->grid->c;
  const int *cells = lattice->grid->numerics.cells, longest = MAX(cells[0], MAX(cells[1], cells[2]));
  const int half_wave = case_has_boundary(c, BOUNDARY_PRESSURE) ? 2 * longest : longest;
  const int span = vec_length(c->gravity) + vec_length(c->acceleration) > 0 ? MAX(half_wave, DROP_CELLS) : DROP_CELLS;
  const FluidKernels *kernels = kernels_of(lattice);
  Stream stream = lattice->device->main;
  FluidArguments a = arguments_of(lattice);
  const Columns moments[] = {a.view.state, spare_moments(lattice)};
  a.is_settling = true;
  a.damping = 2.5F * DAMPED_EVERY / (float)span;
  find_interface(lattice, &a);
  for (int step = 0; step < SETTLING_STEPS * span; step++) {
    a.view.state = moments[step % 2];
    a.next = moments[!(step % 2)];
    if (step % DAMPED_EVERY == 0) kernels->damp(stream, a.view.block.length, &a);
    update_cells(lattice, &a);
  }
  a.view.state = moments[0];
  kernels->save_pressure(stream, a.view.block.length, &a);
  initial_set(lattice, error);
  kernels->restore_pressure(stream, a.view.block.length, &a);
}

static void start(Lattice *lattice, bool resumed, Error *error) {
  const GridSetup *grid = lattice->grid;
  const Device *device = lattice->device;
  if (!resumed) {
    device->backend->copy(device->main, state_of(lattice)->shares[0], fluid_plan_of(grid)->shares,
                          grid->voxels.block.length * sizeof(float));
    prepare_shares(lattice);
    form_profile(lattice);
    initial_set(lattice, error);
    if (!node_given(grid->c->root, "initial.pressure")) settle_pressure(lattice, error);
    /* The outlets forget those steps. */
    device->backend->copy(device->main, lattice->arguments.view.links.values, grid->values.values->data,
                          grid->values.values->len * sizeof(LinkValue));
  }
  prepare_shares(lattice);
}

static void serialise(Lattice *lattice, Archive *archive) {
  serialise_cells(archive, "second_fluid", lattice, as_columns(&state_of(lattice)->shares[lattice->phase], 1));
}

static uint64_t hash(Lattice *lattice) {
  const FluidArguments a = arguments_of(lattice);
  Totals totals;
  lattice->device->backend->zero(lattice->device->main, a.totals, sizeof totals);
  kernels_of(lattice)->sum_hashes(lattice->device->main, a.view.block.length, &a);
  device_download(lattice->device, &totals, a.totals, sizeof totals);
  world_sum_totals(lattice->grid->world, &totals, 1);
  return totals_integer(&totals, 0);
}

const Model second_fluid_model = {.name = "second_fluid",
                                  .settings_bytes = sizeof(SecondFluid),
                                  .plan_bytes = sizeof(FluidPlan),
                                  .state_bytes = sizeof(TwoFluids),
                                  .keys = second_fluid_keys,
                                  .check = second_fluid_check,
                                  .limit_step = second_fluid_limit_step,
                                  .choose = second_fluid_choose,
                                  .is_used = is_used,
                                  .plan = second_fluid_plan,
                                  .free_plan = second_fluid_free_plan,
                                  .create = create,
                                  .free = free_state,
                                  .start = start,
                                  .step_flow = step_flow,
                                  .serialise = serialise,
                                  .hash = hash};
