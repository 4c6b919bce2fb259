#include "models/heat/state.h"

#include "solver/initial.h"
#include "solver/model_kernels.h"
#include "solver/state_io.h"

DEFINE_MODEL_KERNELS(AdvectionKernels, heat)

enum { HALO_FIELDS = 2 }; /* one Columns cannot hold the columns of all the lattices */

static const AdvectedSet *set_of(const Lattice *lattice) { return &heat_plan_of(lattice->grid)->advected; }
static int lattice_columns(const Lattice *lattice) { return 1 + lattice->grid->c->dimensions; }
static int eddy_column(const Lattice *lattice) { return (1 + set_of(lattice)->count) * lattice_columns(lattice); }
static int all_columns(const Lattice *lattice) {
  return eddy_column(lattice) + advection_of(lattice)->view.shares_eddies;
}

static Columns columns_of(const Lattice *lattice, int first, int count) {
  const Advection *a = advection_of(lattice);
  Columns columns = {.count = count};
  for (int i = 0; i < count; i++) {
    columns.width[i] = (uint8_t)numerics_scalar_bytes(&lattice->grid->numerics);
    columns.column[i] = a->buffers[0] ? a->buffers[a->phase] + (size_t)(first + i) * a->column_bytes : NULL;
  }
  return columns;
}

static void halo_fields(const Lattice *lattice, Columns fields[HALO_FIELDS]) {
  const int half = all_columns(lattice) / 2;
  fields[0] = columns_of(lattice, 0, half);
  fields[1] = columns_of(lattice, half, all_columns(lattice) - half);
}

/* Selects the buffer that holds the present state. It also points the flow's view at those values, for buoyancy and for
 * the outputs. */
static void set_phase(Lattice *lattice, int phase) {
  Advection *a = advection_of(lattice);
  LatticeView *flow = &lattice->arguments.view;
  a->phase = phase;
  a->view.state = a->buffers[phase];
  for (int k = 0; k < set_of(lattice)->count; k++)
    flow->model_fields[k].values = columns_of(lattice, (1 + k) * lattice_columns(lattice), 1).column[0];
  flow->buoyancy.field = flow->model_fields[0].values;
}

static void create_view(Lattice *lattice) {
  const AdvectedSet *set = set_of(lattice);
  AdvectionView *view = &advection_of(lattice)->view;
  view->count = set->count;
  /* Without the padding, columns a power of two apart would share cache sets. */
  view->column_length = lattice->grid->voxels.block.length + 96;
  for (int k = 0; k < set->count; k++) {
    view->eddy_share[k] = number(set->of[k].eddy_share);
    lattice->arguments.view.model_fields[k].gain = number(set->of[k].gain);
    view->bounded |= (unsigned)set->of[k].is_bounded << k;
  }
  view->plume_length = number(set->plume_length);
  view->plume_factor = number(set->plume_factor);
  view->shares_eddies = view->bounded && lattice->grid->features & FEATURES_OF_EDDIES;
  for (int axis = 0; axis < 3; axis++)
    lattice->arguments.view.buoyancy.acceleration[axis] = number(set->buoyancy.at[axis]);
}

void heat_create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const AdvectionPlan *plan = heat_plan_of(grid);
  const guint surfaces = grid->scene->surfaces->len;
  Device *device = lattice->device;
  Advection *a = advection_of(lattice);
  a->kernels = kernels_of(lattice);
  create_view(lattice);
  a->column_bytes = a->view.column_length * numerics_scalar_bytes(&grid->numerics);
  for (int i = 0; i < 2; i++)
    a->buffers[i] = device_allocate(device, MEMORY_DEVICE, (size_t)all_columns(lattice) * a->column_bytes);
  if (!a->buffers[1]) a->buffers[0] = NULL;
  set_phase(lattice, 0);
  Columns fields[HALO_FIELDS];
  halo_fields(lattice, fields);
  a->halo = lattice_halo_create(lattice, fields, HALO_FIELDS);
  a->conditions = device_upload(device, plan->conditions,
                                (size_t)grid->sides.list->len * (size_t)set_of(lattice)->count * sizeof(Condition));
  a->sides_by_surface = device_upload(device, plan->sides_by_surface, plan->surface_start[surfaces] * sizeof(uint32_t));
  if (plan->outer_cells)
    a->outer_cells = device_upload(device, plan->outer_cells, grid->sides.list->len * sizeof(uint32_t));
  a->source_cells = g_new0(const uint32_t *, heat_settings(grid->c)->sources->len);
  for (guint i = 0; i < heat_settings(grid->c)->sources->len; i++)
    a->source_cells[i] = device_upload_array(device, plan->sources[i].cells);
  a->totals = device_allocate(device, MEMORY_DEVICE, surfaces * sizeof(Totals));
}

void heat_free(Lattice *lattice) {
  communicator_free(advection_of(lattice)->halo);
  g_free(advection_of(lattice)->source_cells);
}

void advection_exchange(Lattice *lattice) {
  Columns fields[HALO_FIELDS];
  halo_fields(lattice, fields);
  communicator_defer(advection_of(lattice)->halo, lattice->device->main, fields);
}

void advection_complete_exchange(Lattice *lattice) {
  Columns fields[HALO_FIELDS];
  halo_fields(lattice, fields);
  communicator_complete(advection_of(lattice)->halo, lattice->device->main, fields);
}

AdvectionView advection_view(const Lattice *lattice) {
  AdvectionView view = advection_of(lattice)->view;
  const double stride = (double)solver_stride(lattice->solver);
  view.flow = lattice_view(lattice);
  view.stride = number(stride);
  for (int k = 0; k < view.count; k++) view.diffusivity[k] = number(stride * set_of(lattice)->of[k].diffusivity);
  return view;
}

AdvectionArguments advection_arguments(const Lattice *lattice) {
  const Advection *a = advection_of(lattice);
  return (AdvectionArguments){
      advection_view(lattice),     a->buffers[!a->phase],         a->conditions,
      .surface = a->solid_surface, .outer_cells = a->outer_cells, .facets = a->side_facets,
      .laws = a->radiation_laws,   .draws = a->solid_draws,       .temperatures = a->side_temperatures,
      .totals = a->totals};
}

double advection_flux_unit(const Lattice *lattice) {
  return set_of(lattice)->of[0].capacity * units_velocity(&lattice->grid->numerics.units) /
         (double)solver_stride(lattice->solver);
}

void heat_start(Lattice *lattice, bool resumed, Error *error) {
  if (!resumed) {
    set_phase(lattice, 0);
    lattice->device->backend->zero(lattice->device->main, advection_of(lattice)->buffers[0],
                                   (size_t)all_columns(lattice) * advection_of(lattice)->column_bytes);
    for (int k = 0; k < set_of(lattice)->count; k++)
      initial_set_column(lattice, &set_of(lattice)->of[k].initial, set_of(lattice)->of[k].level,
                         columns_of(lattice, (1 + k) * lattice_columns(lattice), 1).column[0], error);
    advection_exchange(lattice);
    advection_complete_exchange(lattice);
    const AdvectionArguments a = advection_arguments(lattice);
    advection_of(lattice)->kernels->start(lattice->device->main, a.view.flow.block.length, &a);
  }
  advection_exchange(lattice);
}

void advection_finish_step(Lattice *lattice, AdvectionArguments a) {
  for (guint i = 0; i < heat_settings(lattice->grid->c)->sources->len; i++) {
    const SourceCells *source = &heat_plan_of(lattice->grid)->sources[i];
    a.list = advection_of(lattice)->source_cells[i];
    memcpy(a.rate, source->rate, sizeof a.rate);
    advection_of(lattice)->kernels->add_source(lattice->device->main, source->cells->len, &a);
  }
  a.seconds = number(a.view.stride.wide * lattice->grid->numerics.units.time_step);
  for (a.quantity = 0; a.quantity < a.view.count; a.quantity++)
    if (set_of(lattice)->of[a.quantity].is_age)
      advection_of(lattice)->kernels->add_age(lattice->device->main, a.view.flow.block.length, &a);
  set_phase(lattice, !advection_of(lattice)->phase);
  advection_exchange(lattice);
}

void heat_serialise(Lattice *lattice, Archive *archive) {
  if (archive_loads(archive)) set_phase(lattice, 0);
  serialise_cells(archive, "carrier", lattice, columns_of(lattice, 0, lattice_columns(lattice)));
  for (int k = 0; k < set_of(lattice)->count; k++) {
    g_autofree char *name = g_strconcat("advected.", set_of(lattice)->of[k].name, NULL);
    serialise_cells(archive, name, lattice,
                    columns_of(lattice, (1 + k) * lattice_columns(lattice), lattice_columns(lattice)));
  }
  if (!advection_of(lattice)->view.shares_eddies) return;
  const Columns eddies = columns_of(lattice, eddy_column(lattice), 1);
  /* If a checkpoint lacks this section, the first step has no eddy diffusion. */
  if (!archive_loads(archive) || archive_records(archive, "eddy viscosity", eddies.width[0]))
    serialise_cells(archive, "eddy viscosity", lattice, eddies);
}

void advection_take_totals(Lattice *lattice, Totals *totals, size_t count) {
  device_download(lattice->device, totals, advection_of(lattice)->totals, count * sizeof *totals);
  lattice->device->backend->zero(lattice->device->main, advection_of(lattice)->totals, count * sizeof *totals);
  world_sum_totals(lattice->grid->world, totals, count);
}

uint64_t heat_hash(Lattice *lattice) {
  const AdvectionArguments a = advection_arguments(lattice);
  Totals totals = {0};
  advection_of(lattice)->kernels->sum_hashes(lattice->device->main, a.view.flow.block.length, &a);
  advection_take_totals(lattice, &totals, 1);
  return totals_integer(&totals, 0);
}
