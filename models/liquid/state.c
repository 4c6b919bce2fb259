#include "models/liquid/state.h"

#include "solver/model_kernels.h"
#include "solver/walls.h"

DEFINE_MODEL_KERNELS(LiquidKernels, liquid)

enum { TILE_ROWS = 8, TILE_PLANES = 12 };
#define LEAST_SWEPT_SHARE 0.1 /* of a tile's cells; fewer are stepped sooner one by one */
/* The least viscosities in the cells of the surface and of slanted walls that slide, in lattice units. */
#define SURFACE_VISCOSITY 0.003
#define STEP_VISCOSITY 0.02
#define CAPILLARY_DAMPING 0.6 /* with tension, the first is this times the speed of a capillary wave of a few cells */
#define RETURNED_SHARE 0.02   /* of the spare mass at a time: a body takes far less time to cross a cell */

static size_t all_tiles(const LiquidArguments *a) {
  return (size_t)a->tile_counts[0] * (size_t)a->tile_counts[1] * (size_t)a->tile_counts[2];
}

static Columns column_of(void *values, size_t width) { return (Columns){{values}, {(uint8_t)width}, 1}; }

static Columns surface_columns(const LiquidArguments *a) {
  return (Columns){{(char *)a->fill, (char *)a->wet.bubble, (char *)a->wet.kind}, {4, 2, 1}, 3};
}

static Columns height_columns(const Lattice *lattice) {
  float *const *sums = liquid_of(lattice)->arguments.columns;
  return (Columns){{(char *)sums[0], (char *)sums[1], (char *)sums[2]}, {4, 4, 4}, lattice->grid->c->dimensions};
}

/* Returns the share of its stress that a cell must keep to have at least this viscosity. */
static float kept_stress(double tau, double viscosity) {
  const double least_tau = 0.5 + 3 * viscosity;
  return tau < least_tau ? (float)((1 / MIN(least_tau, 1) - 1) / (1 / tau - 1)) : 1;
}

static void set_physics(LiquidArguments *a, const GridSetup *grid) {
  const Case *c = grid->c;
  const Units *units = &grid->numerics.units;
  const double angle = case_liquid(c)->contact_angle * G_PI / 180;
  if (liquid_feels_tension(c))
    a->tension = (float)(case_liquid(c)->surface_tension / (3 * units_pressure(units) * units->spacing));
  a->contact_cosine = (float)cos(angle);
  a->contact_sine = (float)sin(angle);
  a->kept_at_surface =
      kept_stress(grid->numerics.tau, MAX(SURFACE_VISCOSITY, CAPILLARY_DAMPING * sqrt((double)a->tension)));
  a->kept_at_steps = kept_stress(grid->numerics.tau, STEP_VISCOSITY);
  for (int axis = 0; axis < 3; axis++)
    a->first_gravity[axis] = (float)(c->gravity.at[axis] * units->time_step / units_velocity(units));
  a->up_axis = case_vertical_axis(c);
  a->up_side = (c->gravity.at[a->up_axis] < 0) - (c->gravity.at[a->up_axis] > 0);
}

static void *allocate(const Lattice *lattice, size_t bytes) {
  return device_allocate(lattice->device, MEMORY_DEVICE, bytes);
}

static void create_tiles(Lattice *lattice) {
  Liquid *liquid = liquid_of(lattice);
  LiquidArguments *a = &liquid->arguments;
  const int sizes[3] = {SEGMENT, TILE_ROWS, TILE_PLANES};
  for (int axis = 0; axis < 3; axis++) {
    a->tile_size[axis] = sizes[axis];
    a->tile_counts[axis] = (int)divide_up((size_t)lattice->grid->voxels.block.size[axis], (size_t)sizes[axis]);
  }
  a->tile_cells = allocate(lattice, all_tiles(a) * sizeof(uint64_t));
  a->tile_is_swept = liquid->tile_is_swept = allocate(lattice, all_tiles(a));
  liquid->tiles = allocate(lattice, all_tiles(a) * sizeof(Box));
}

void liquid_create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const Voxels *voxels = &grid->voxels;
  const LiquidPlan *plan = liquid_plan_of(grid);
  const size_t cells = voxels->block.length;
  Device *device = lattice->device;
  Liquid *liquid = liquid_of(lattice);
  LiquidArguments *a = &liquid->arguments;
  liquid->kernels = kernels_of(lattice);
  liquid->bubble_excess = allocate(lattice, MOST_BUBBLES * sizeof(float));
  a->wet = lattice->wet = (WetCells){allocate(lattice, cells), device_upload(device, plan->roles, cells),
                                     allocate(lattice, grid->c->moving_bodies->len ? cells * sizeof(MovingLinks) : 0),
                                     allocate(lattice, cells * sizeof(uint16_t)), liquid->bubble_excess};
  a->fill = allocate(lattice, cells * sizeof(float));
  a->mass = allocate(lattice, cells * sizeof(float));
  a->share = allocate(lattice, cells * sizeof(float));
  a->claims = allocate(lattice, cells * sizeof(uint32_t));
  a->sweep_mask = device_upload(device, voxels->mask, cells);
  a->listed = liquid->listed = allocate(lattice, cells * sizeof(uint32_t));
  liquid->listed_count = allocate(lattice, sizeof(uint32_t));
  /* The runs are listed between two steps, so they share that room. At worst every second cell begins one. */
  a->most_runs = (uint32_t)(cells / 2);
  a->changing = allocate(lattice, a->most_runs * sizeof(GasRun));
  a->runs = (GasRun *)(void *)a->changing;
  a->changing_count = allocate(lattice, sizeof(uint32_t));
  a->link_walls = device_upload(device, plan->link_walls, voxels->link_count * sizeof(LinkWall));
  a->walls = device_upload(device, plan->walls, voxels->cell_count * sizeof(CellWalls));
  a->law = plan->has_modelled_walls ? walls_upload_law(device) : NULL;
  a->spare = allocate(lattice, SPARE_SLOTS * sizeof(uint64_t));
  a->bubble_shrinkage = allocate(lattice, MOST_BUBBLES * sizeof(uint64_t));
  a->totals = allocate(lattice, sizeof(Totals));
  set_physics(a, grid);
  create_tiles(lattice);
  if (a->tension > 0) {
    for (int axis = 0; axis < grid->c->dimensions; axis++) a->columns[axis] = allocate(lattice, cells * sizeof(float));
    const Columns columns = height_columns(lattice);
    liquid->columns_halo = lattice_halo_create(lattice, &columns, 1);
  }
  device_need_scratch(device, device->backend->utilities->scratch_bytes(UTILITY_COMPACT, cells));
  lattice->arguments.view.model_fields[PHASE_FIELD] = (FieldView){a->fill, number(1)};
  const Columns kinds = column_of(a->wet.kind, 1), shares = column_of(a->share, sizeof(float)),
                surface = surface_columns(a);
  liquid->kinds_halo = lattice_halo_create(lattice, &kinds, 1);
  liquid->shares_halo = lattice_halo_create(lattice, &shares, 1);
  liquid->surface_halo = lattice_halo_create(lattice, &surface, 1);
}

void liquid_free(Lattice *lattice) {
  communicator_free(liquid_of(lattice)->kinds_halo);
  communicator_free(liquid_of(lattice)->shares_halo);
  communicator_free(liquid_of(lattice)->surface_halo);
  communicator_free(liquid_of(lattice)->columns_halo);
}

LiquidArguments *liquid_arguments(const Lattice *lattice) {
  LiquidArguments *a = &liquid_of(lattice)->arguments;
  a->view = lattice->arguments.view;
  a->view.state = lattice->storage->columns(lattice);
  a->other = field_find(&lattice->fields, lattice->phase % 2 ? "moments" : "next moments")->home;
  a->has_bubbles = liquid_of(lattice)->bubbles.count > 1;
  a->record = lattice->arguments.record && !a->settles;
  return a;
}

void liquid_exchange_surface(Lattice *lattice) {
  const Columns surface = surface_columns(&liquid_of(lattice)->arguments);
  communicator_exchange(liquid_of(lattice)->surface_halo, lattice->device->main, &surface);
}

void liquid_collect_spare(Lattice *lattice) {
  Liquid *liquid = liquid_of(lattice);
  uint64_t slots[SPARE_SLOTS], sum = 0;
  device_download(lattice->device, slots, liquid->arguments.spare, sizeof slots);
  lattice->device->backend->zero(lattice->device->main, liquid->arguments.spare, sizeof slots);
  for (int k = 0; k < SPARE_SLOTS; k++) sum += slots[k];
  world_sum(lattice->grid->world, &sum, 1);
  liquid->saved.spare += (int64_t)sum;
}

static Box tile_box(const LiquidArguments *a, size_t tile) {
  Box box;
  for (int axis = 0; axis < 3; tile /= (size_t)a->tile_counts[axis++]) {
    box.low[axis] = (int)(tile % (size_t)a->tile_counts[axis]) * a->tile_size[axis];
    box.high[axis] = MIN(box.low[axis] + a->tile_size[axis], a->view.block.size[axis]);
  }
  return box;
}

/* A cell gets the same bits from the sweep and from the list, so this choice changes only the speed. */
void liquid_regroup(Lattice *lattice, bool returns_mass) {
  Liquid *liquid = liquid_of(lattice);
  LiquidArguments *a = liquid_arguments(lattice);
  Device *device = lattice->device;
  const size_t tiles = all_tiles(a);
  g_autofree uint64_t *cells = g_new(uint64_t, tiles);
  g_autofree uint8_t *is_swept = g_malloc(tiles);
  g_autofree Box *boxes = g_new(Box, tiles);
  device->backend->zero(device->main, a->tile_cells, tiles * sizeof *cells);
  liquid->kernels->count(device->main,
                         (size_t)a->tile_counts[0] * (size_t)a->view.block.size[1] * (size_t)a->view.block.size[2], a);
  device_download(device, cells, a->tile_cells, tiles * sizeof *cells);
  uint64_t interface = 0;
  liquid->tile_count = 0;
  for (size_t tile = 0; tile < tiles; tile++) {
    interface += cells[tile] >> 32;
    is_swept[tile] =
        low_half(cells[tile]) && (double)low_half(cells[tile]) > LEAST_SWEPT_SHARE * box_cells(tile_box(a, tile));
    if (is_swept[tile]) boxes[liquid->tile_count++] = tile_box(a, tile);
  }
  device->backend->copy(device->main, liquid->tile_is_swept, is_swept, tiles);
  device->backend->copy(device->main, liquid->tiles, boxes, (size_t)liquid->tile_count * sizeof *boxes);
  world_sum(lattice->grid->world, &interface, 1);
  if (returns_mass) liquid_collect_spare(lattice);
  const double each = returns_mass && interface ? (double)liquid->saved.spare / MASS_UNIT / (double)interface : 0;
  a->factor = (float)(RETURNED_SHARE * CLAMP(each, -1, 1));
  liquid->kernels->regroup(device->main, a->view.block.length, a);
}

void liquid_list_cells(Lattice *lattice) {
  Liquid *liquid = liquid_of(lattice);
  Device *device = lattice->device;
  device->backend->utilities->compact(device->main, lattice->wet.role, ROLE_LISTED, lattice->grid->voxels.block.length,
                                      0, liquid->listed, liquid->listed_count, device->scratch);
  device_download(device, &liquid->arguments.threads, liquid->listed_count, sizeof(uint32_t));
}

/* The sweep comes first, since the list has some of its cells too. */
void liquid_stream(Lattice *lattice) {
  const Liquid *liquid = liquid_of(lattice);
  const LiquidArguments *a = liquid_arguments(lattice);
  Stream stream = lattice->device->main;
  StepArguments sweep = {a->view, a->other, 0, liquid->tile_count, liquid->tiles};
  sweep.view.mask = a->sweep_mask;
  lattice->kernels->sweep(stream, &sweep);
  if (a->tension > 0) {
    const Columns columns = height_columns(lattice), shares = column_of(a->share, sizeof(float));
    liquid->kernels->find_columns(stream, a->threads, a);
    communicator_exchange(liquid->columns_halo, stream, &columns);
    liquid->kernels->find_tension(stream, a->threads, a);
    communicator_exchange(liquid->shares_halo, stream, &shares);
  }
  liquid->kernels->stream(stream, a->threads, a);
  if (a->record) liquid->kernels->record_dry_links(stream, a->view.links.cell_count, a);
}

void liquid_convert(Lattice *lattice) {
  const Liquid *liquid = liquid_of(lattice);
  const LiquidArguments *a = liquid_arguments(lattice);
  const Columns kinds = column_of(a->wet.kind, 1), shares = column_of(a->share, sizeof(float));
  Stream stream = lattice->device->main;
  lattice->device->backend->zero(stream, a->changing_count, sizeof(uint32_t));
  communicator_exchange(liquid->kinds_halo, stream, &kinds);
  liquid->kernels->claim(stream, a->threads, a);
  communicator_exchange(liquid->shares_halo, stream, &shares);
  liquid->kernels->convert(stream, a->threads, a);
  liquid->kernels->commit(stream, a->threads, a);
  liquid_exchange_surface(lattice);
}

Totals liquid_sum_surplus(Lattice *lattice) {
  const LiquidArguments *a = liquid_arguments(lattice);
  Totals totals;
  lattice->device->backend->zero(lattice->device->main, a->totals, sizeof totals);
  liquid_of(lattice)->kernels->sum_surplus(lattice->device->main, a->view.block.length, a);
  device_download(lattice->device, &totals, a->totals, sizeof totals);
  world_sum_totals(lattice->grid->world, &totals, 1);
  return totals;
}
