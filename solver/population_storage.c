/* The dense population storage, in cyclic columns. A step collides in place, fills the halo, streams by shifting the
 * columns, and then applies the boundary conditions on the links. */
#include "solver/population_storage.h"

#include "cpu/host_arrays.h"
#include "numerics/dynamics.h"

static Columns state(const Lattice *lattice) {
  return field_columns(field_find(&lattice->fields, "populations"), lattice->phase);
}

/* Lets the sweep itself wrap or bounce the populations at both ends of each row along x. The links that it handles in
 * this way are marked as swept, so that the link kernels skip them. */
static void close_rows(Lattice *lattice) {
  const Voxels *voxels = &lattice->grid->voxels;
  const Block *block = &voxels->block;
  int *row_end = lattice->arguments.view.row_end;
  if (block->periodic[0]) {
    row_end[0] = row_end[1] = block->size[0] == block->domain[0] ? ROW_WRAPS : ROW_OPEN;
    return;
  }
  g_autofree Link *links = g_memdup2(voxels->links, voxels->link_count * sizeof *links);
  for (uint32_t l = 0; l < voxels->link_count; l++) {
    Link *link = &links[l];
    const int side = stencil_velocity(lattice->grid->numerics.variant.directions, link->direction, 0);
    const int x = (int)((link->cell - block->origin) % block->stride[1]);
    if (block_global_coordinate(block, 0, x + side) >= 0 || !link_is_plain(link)) continue;
    link->swept = true;
    row_end[side > 0] = ROW_BOUNCES;
  }
  if (lattice->arguments.view.links.links)
    lattice->device->backend->copy(lattice->device->main, (Link *)lattice->arguments.view.links.links, links,
                                   voxels->link_count * sizeof *links);
}

void populations_list_cells(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  PopulationLists *lists = population_lists(lattice);
  const Block *block = &grid->voxels.block;
  g_autofree uint32_t *border = g_new(uint32_t, grid->listed_count), *others = g_new(uint32_t, grid->listed_count);
  for (uint32_t i = 0; i < grid->listed_count; i++) {
    if (is_border_cell(block, grid->listed[i]))
      border[lists->border_count++] = grid->listed[i];
    else
      others[lists->other_count++] = grid->listed[i];
  }
  lists->border = device_upload(lattice->device, border, lists->border_count * sizeof *border);
  lists->others = device_upload(lattice->device, others, lists->other_count * sizeof *others);
}

static void create(Lattice *lattice) {
  if (lattice->device->backend->closes_rows) close_rows(lattice);
  const GridSetup *grid = lattice->grid;
  const Block *block = &grid->voxels.block;
  const int directions = grid->numerics.variant.directions;
  const Field *field = field_add_cyclic(&lattice->fields, lattice->device, "populations",
                                        (int)numerics_scalar_bytes(&grid->numerics), directions, block);
  Plan plan = plan_halo(&grid->decomposition, world_rank(grid->world), block, directions,
                        lattice->arguments.view.row_end[0] == ROW_WRAPS);
  lattice->halo = communicator_create(lattice->device, grid->world, &plan, &field->home, 1);
  plan_free(&plan);

  populations_list_cells(lattice);
  if (!lattice->solver->replays) return;
  g_autofree uint32_t *all = host_sequence(block->length);
  population_lists(lattice)->all_cells = device_upload(lattice->device, all, block->length * sizeof *all);
  device_need_scratch(lattice->device, block->length * numerics_state_bytes(&grid->numerics));
}

static void collide_list(Lattice *lattice, Stream stream, const uint32_t *list, size_t count) {
  lattice->arguments.list = list;
  lattice->kernels->update_listed(stream, count, &lattice->arguments);
}

void collide_border(Lattice *lattice, Stream stream) {
  collide_list(lattice, stream, population_lists(lattice)->border, population_lists(lattice)->border_count);
}
static void start_exchange(Lattice *lattice, Stream stream) {
  communicator_start(lattice->halo, stream, &lattice->arguments.view.state);
}

void collide_interior(Lattice *lattice, Stream stream) {
  lattice->kernels->sweep(stream, &lattice->arguments);
  collide_list(lattice, stream, population_lists(lattice)->others, population_lists(lattice)->other_count);
}

void receive_populations(Lattice *lattice, Stream stream) {
  communicator_copy(lattice->halo, stream, &lattice->arguments.view.state);
  communicator_finish(lattice->halo, stream, &lattice->arguments.view.state);
}

static void shift_columns(Lattice *lattice, Stream stream G_GNUC_UNUSED) { lattice->phase++; }

void apply_links(Lattice *lattice, Stream stream, const uint32_t *list, size_t count) {
  lattice->arguments.list = list;
  lattice->kernels->read_links(stream, count, &lattice->arguments);
  lattice->kernels->write_links(stream, count, &lattice->arguments);
}

static void apply_boundary_conditions(Lattice *lattice, Stream stream) {
  apply_links(lattice, stream, NULL, lattice->arguments.view.links.link_count);
}

static const Stage *stages(const Lattice *lattice G_GNUC_UNUSED) {
  static const Stage list[] = {{"shell", collide_border},
                               {"send", start_exchange},
                               {"sweep", collide_interior},
                               {"receive", receive_populations},
                               {NULL, shift_columns},
                               {"links", apply_boundary_conditions},
                               {0}};
  return list;
}

/* Moves the populations back to where the columns lie at phase 0, by way of scratch memory. */
static void rewind_columns(Lattice *lattice) {
  if (!lattice->phase) return;
  const size_t cells = lattice->grid->voxels.block.length;
  TransferArguments a = {.fields = {state(lattice)},
                         .field_count = 1,
                         .from = population_lists(lattice)->all_cells,
                         .buffer = lattice->device->scratch,
                         .item_bytes = numerics_state_bytes(&lattice->grid->numerics)};
  lattice->device->backend->transfer(lattice->device->main, cells, &a);
  lattice->phase = 0;
  a.fields[0] = state(lattice);
  a.from = NULL;
  a.to = population_lists(lattice)->all_cells;
  lattice->device->backend->transfer(lattice->device->main, cells, &a);
}

void sweep_populations(Lattice *lattice) {
  lattice->arguments.view.state = lattice->storage->columns(lattice);
  lattice->kernels->sweep(lattice->device->main, &lattice->arguments);
}

const Storage population_storage = {.state_bytes = sizeof(PopulationLists),
                                    .create = create,
                                    .columns = state,
                                    .stages = stages,
                                    .rewind = rewind_columns,
                                    .trial = sweep_populations,
                                    .in_place = true,
                                    .sweep_gathers = true};
