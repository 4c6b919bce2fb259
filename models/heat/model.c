#include "models/heat/model.h"

#include "solver/initial.h"
#include "solver/state_io.h"

struct Advection {
  char *buffers[2];
  int phase;
  size_t column_bytes;
  Communicator *halo;
  const Condition *conditions;
  const uint32_t *sides_by_surface, **source_cells;
  Totals *totals; /* one for each owner */
};

enum { HALO_FIELDS = 2 }; /* one cannot hold the columns of all the lattices */

static const AdvectedSet *set_of(const Solver *s) { return &s->setup->numerics.advected; }
static int lattice_columns(const Solver *s) { return 1 + s->setup->c->dimensions; }
static int eddy_column(const Solver *s) { return (1 + set_of(s)->count) * lattice_columns(s); }
static int all_columns(const Solver *s) { return eddy_column(s) + s->arguments.view.advected.shares_eddies; }

static Columns columns_of(const Solver *s, int first, int count) {
  const Advection *a = s->advection;
  Columns columns = {.count = count};
  for (int i = 0; i < count; i++) {
    columns.width[i] = (uint8_t)numerics_scalar_bytes(&s->setup->numerics);
    columns.column[i] = a->buffers[0] ? a->buffers[a->phase] + (size_t)(first + i) * a->column_bytes : NULL;
  }
  return columns;
}

static void halo_fields(const Solver *s, Columns fields[HALO_FIELDS]) {
  const int half = all_columns(s) / 2;
  fields[0] = columns_of(s, 0, half);
  fields[1] = columns_of(s, half, all_columns(s) - half);
}

static void set_phase(Solver *s, int phase) {
  s->arguments.view.advected.state = s->advection->buffers[s->advection->phase = phase];
}

static bool is_used(const Setup *setup) { return setup->numerics.advected.count; }

static void create_view(Solver *s) {
  const AdvectedSet *set = set_of(s);
  AdvectionView *view = &s->arguments.view.advected;
  view->count = set->count;
  view->column_length = s->setup->voxels.block.length + 96; /* columns a power of two apart would share cache sets */
  for (int k = 0; k < set->count; k++) {
    view->diffusivity[k] = number(set->of[k].diffusivity);
    view->eddy_share[k] = number(set->of[k].eddy_share);
    view->gain[k] = number(set->of[k].gain);
    view->bounded |= (unsigned)set->of[k].is_bounded << k;
  }
  view->shares_eddies = view->bounded && s->setup->features & FEATURE_EDDIES;
  for (int axis = 0; axis < 3; axis++) view->buoyancy[axis] = number(set->buoyancy.at[axis]);
}

static void create(Solver *s) {
  const Setup *setup = s->setup;
  const AdvectionPlan *plan = &setup->advection;
  const guint surfaces = setup->scene->surfaces->len;
  Device *device = s->device;
  Advection *a = s->advection = g_new0(Advection, 1);
  create_view(s);
  a->column_bytes = s->arguments.view.advected.column_length * numerics_scalar_bytes(&setup->numerics);
  for (int i = 0; i < 2; i++)
    a->buffers[i] = device_allocate(device, MEMORY_DEVICE, (size_t)all_columns(s) * a->column_bytes);
  if (!a->buffers[1]) a->buffers[0] = NULL;
  set_phase(s, 0);
  Columns fields[HALO_FIELDS];
  halo_fields(s, fields);
  Plan halo = plan_halo(&setup->decomposition, world_rank(setup->world), &setup->voxels.block, 0, false);
  a->halo = communicator_create(device, setup->world, &halo, fields, HALO_FIELDS);
  plan_free(&halo);
  a->conditions = device_upload(device, plan->conditions,
                                (size_t)setup->sides.list->len * (size_t)set_of(s)->count * sizeof(Condition));
  a->sides_by_surface = device_upload(device, plan->sides_by_surface, plan->surface_start[surfaces] * sizeof(uint32_t));
  a->source_cells = g_new0(const uint32_t *, setup->c->sources->len);
  for (guint i = 0; i < setup->c->sources->len; i++)
    a->source_cells[i] = device_upload_array(device, plan->sources[i].cells);
  a->totals = device_allocate(device, MEMORY_DEVICE, surfaces * sizeof(Totals));
}

static void free_advection(Solver *s) {
  communicator_free(s->advection->halo);
  g_free(s->advection->source_cells);
  g_free(s->advection);
}

void advection_exchange(Solver *s) {
  Columns fields[HALO_FIELDS];
  halo_fields(s, fields);
  communicator_start(s->advection->halo, s->device->main, fields);
  communicator_copy(s->advection->halo, s->device->main, fields);
  communicator_finish(s->advection->halo, s->device->main, fields);
}

void *advection_before(const Solver *s) { return s->advection->buffers[!s->advection->phase]; }

static AdvectionArguments arguments_of(const Solver *s) {
  return (AdvectionArguments){solver_view(s), advection_before(s), s->advection->conditions,
                              .totals = s->advection->totals};
}

static void start(Solver *s, bool resumed, Error *error) {
  if (!resumed) {
    set_phase(s, 0);
    s->device->backend->zero(s->device->main, s->advection->buffers[0],
                             (size_t)all_columns(s) * s->advection->column_bytes);
    for (int k = 0; k < set_of(s)->count; k++)
      initial_set_column(s, &set_of(s)->of[k].initial, set_of(s)->of[k].level,
                         columns_of(s, (1 + k) * lattice_columns(s), 1).column[0], error);
    advection_exchange(s);
    const AdvectionArguments a = arguments_of(s);
    s->kernels->advection.start(s->device->main, a.view.block.length, &a);
  }
  advection_exchange(s);
}

static void step(Solver *s) {
  const AdvectionKernels *kernels = &s->kernels->advection;
  AdvectionArguments a = arguments_of(s);
  kernels->sweep(s->device->main, &a);
  kernels->update_linked(s->device->main, a.view.links.cell_count, &a);
  for (guint i = 0; i < s->setup->c->sources->len; i++) {
    const SourceCells *source = &s->setup->advection.sources[i];
    a.list = s->advection->source_cells[i];
    memcpy(a.rate, source->rate, sizeof a.rate);
    kernels->add_source(s->device->main, source->cells->len, &a);
  }
  set_phase(s, !s->advection->phase);
  advection_exchange(s);
}

static void serialise(Solver *s, Archive *archive) {
  if (archive_loads(archive)) set_phase(s, 0);
  serialise_cells(archive, "carrier", s, columns_of(s, 0, lattice_columns(s)));
  for (int k = 0; k < set_of(s)->count; k++) {
    g_autofree char *name = g_strconcat("advected.", set_of(s)->of[k].name, NULL);
    serialise_cells(archive, name, s, columns_of(s, (1 + k) * lattice_columns(s), lattice_columns(s)));
  }
  if (!s->arguments.view.advected.shares_eddies) return;
  const Columns eddies = columns_of(s, eddy_column(s), 1);
  /* Without the section, one step goes without eddy diffusion. */
  if (!archive_loads(archive) || archive_records(archive, "eddy viscosity", eddies.width[0]))
    serialise_cells(archive, "eddy viscosity", s, eddies);
}

static void take_totals(Solver *s, Totals *totals, size_t count) {
  device_download(s->device, totals, s->advection->totals, count * sizeof *totals);
  s->device->backend->zero(s->device->main, s->advection->totals, count * sizeof *totals);
  world_sum_totals(s->setup->world, totals, count);
}

static uint64_t hash(Solver *s) {
  const AdvectionArguments a = arguments_of(s);
  Totals totals = {0};
  s->kernels->advection.sum_hashes(s->device->main, a.view.block.length, &a);
  take_totals(s, &totals, 1);
  return totals_integer(&totals, 0);
}

static bool replays(const Solver *s) { return s->advection->phase == 0; }

const Model advection_model = {"advection", is_used, create, free_advection, start, step, serialise, hash, replays};

double advection_mean(Solver *solver, int quantity) {
  double amount = 0, mass = setup_cell_counts(solver->setup).fluid_volume;
  FOR_EACH_GRID(s, solver) {
    AdvectionArguments a = arguments_of(s);
    Totals totals = {0};
    a.quantity = quantity;
    s->kernels->advection.sum_content(s->device->main, a.view.block.length, &a);
    take_totals(s, &totals, 1);
    const double share = numerics_cell_share(&s->setup->numerics);
    amount += totals_integer(&totals, CONTENT_BROKEN_CELLS) ? NAN : share * totals_wide(&totals, CONTENT_AMOUNT);
    mass += share * totals_value(&totals, CONTENT_CARRIER);
  }
  const Advected *q = &set_of(solver)->of[quantity];
  return q->level + amount / (mass * q->gain);
}

void advection_sum_sides(Solver *solver, int quantity, SideSums *sums) {
  const guint surfaces = solver->setup->scene->surfaces->len;
  g_autofree Totals *totals = g_new0(Totals, surfaces);
  memset(sums, 0, surfaces * sizeof *sums);
  FOR_EACH_GRID(s, solver) {
    const uint32_t *first = s->setup->advection.surface_start;
    AdvectionArguments a = arguments_of(s);
    a.quantity = quantity;
    for (guint surface = 1; surface < surfaces; surface++) {
      const Boundary *boundary = scene_surface(s->setup->scene, (int)surface)->boundary;
      a.by_flow = boundary && boundary_is_open(boundary);
      a.list = s->advection->sides_by_surface + first[surface];
      a.totals = s->advection->totals + surface;
      s->kernels->advection.sum_sides(s->device->main, first[surface + 1] - first[surface], &a);
    }
    take_totals(s, totals, surfaces);
    const Units *units = &s->setup->numerics.units;
    const Advected *q = &set_of(s)->of[quantity];
    const double area = units_volume(units) / units->spacing,
                 rate = q->capacity * area * units_velocity(units) / q->gain;
    for (guint surface = 1; surface < surfaces; surface++) {
      sums[surface].inflow += rate * totals_wide(&totals[surface], SIDES_INFLOW);
      sums[surface].conducted += rate * totals_wide(&totals[surface], SIDES_CONDUCTED);
      sums[surface].area += area * totals_value(&totals[surface], SIDES_AREA);
      sums[surface].value += area * totals_wide(&totals[surface], SIDES_VALUE) / q->gain;
      sums[surface].weight += area * totals_value(&totals[surface], SIDES_WEIGHT);
    }
  }
}
