/* Populations in cyclic columns: collide in place, fill the halo, shift the columns, then mend the cut links. */
#include "solver/population_storage.h"

#include "cpu/host_arrays.h"
#include "numerics/dynamics.h"

static Columns state(const Solver *s) { return field_columns(field_find(&s->fields, "populations"), s->phase); }

/* Lets the collision serve the ends of rows, and marks the links that it then leaves nothing to do for. */
static void close_rows(Solver *s) {
  const Voxels *voxels = &s->setup->voxels;
  const Block *block = &voxels->block;
  int *row_end = s->arguments.view.row_end;
  if (block->periodic[0]) {
    row_end[0] = row_end[1] = block->size[0] == block->domain[0] ? ROW_WRAPS : ROW_OPEN;
    return;
  }
  g_autofree Link *links = g_memdup2(voxels->links, voxels->link_count * sizeof *links);
  for (uint32_t l = 0; l < voxels->link_count; l++) {
    Link *link = &links[l];
    const int side = stencil_velocity(s->setup->numerics.variant.directions, link->direction, 0);
    const int x = (int)((link->cell - block->origin) % block->stride[1]);
    if (block_global_coordinate(block, 0, x + side) >= 0 || !link_is_plain(link)) continue;
    link->swept = true;
    row_end[side > 0] = ROW_BOUNCES;
  }
  if (s->arguments.view.links.links)
    s->device->backend->copy(s->device->main, (Link *)s->arguments.view.links.links, links,
                             voxels->link_count * sizeof *links);
}

void populations_list_cells(Solver *s) {
  const Setup *setup = s->setup;
  const Block *block = &setup->voxels.block;
  g_autofree uint32_t *border = g_new(uint32_t, setup->listed_count), *others = g_new(uint32_t, setup->listed_count);
  for (uint32_t i = 0; i < setup->listed_count; i++) {
    if (is_border_cell(block, setup->listed[i]))
      border[s->border_count++] = setup->listed[i];
    else
      others[s->other_count++] = setup->listed[i];
  }
  s->border = device_upload(s->device, border, s->border_count * sizeof *border);
  s->others = device_upload(s->device, others, s->other_count * sizeof *others);
}

static void create(Solver *s) {
  if (s->device->backend->closes_rows) close_rows(s);
  const Setup *setup = s->setup;
  const Block *block = &setup->voxels.block;
  const int directions = setup->numerics.variant.directions;
  const Field *field = field_add_cyclic(&s->fields, s->device, "populations",
                                        (int)numerics_scalar_bytes(&setup->numerics), directions, block);
  Plan plan = plan_halo(&setup->decomposition, world_rank(setup->world), block, directions,
                        s->arguments.view.row_end[0] == ROW_WRAPS);
  s->halo = communicator_create(s->device, setup->world, &plan, &field->home, 1);
  plan_free(&plan);

  populations_list_cells(s);
  if (!s->replays) return;
  g_autofree uint32_t *all = host_sequence(block->length);
  s->all_cells = device_upload(s->device, all, block->length * sizeof *all);
  device_need_scratch(s->device, block->length * numerics_state_bytes(&setup->numerics));
}

static void collide_list(Solver *s, Stream stream, const uint32_t *list, size_t count) {
  s->arguments.list = list;
  s->kernels->update_listed(stream, count, &s->arguments);
}

void collide_border(Solver *s, Stream stream) { collide_list(s, stream, s->border, s->border_count); }
static void start_exchange(Solver *s, Stream stream) { communicator_start(s->halo, stream, &s->arguments.view.state); }

void collide_interior(Solver *s, Stream stream) {
  s->kernels->sweep(stream, &s->arguments);
  collide_list(s, stream, s->others, s->other_count);
}

void receive_populations(Solver *s, Stream stream) {
  communicator_copy(s->halo, stream, &s->arguments.view.state);
  communicator_finish(s->halo, stream, &s->arguments.view.state);
}

static void shift_columns(Solver *s, Stream stream G_GNUC_UNUSED) { s->phase++; }

void apply_links(Solver *s, Stream stream, const uint32_t *list, size_t count) {
  s->arguments.list = list;
  s->kernels->read_links(stream, count, &s->arguments);
  s->kernels->write_links(stream, count, &s->arguments);
}

static void apply_boundary_conditions(Solver *s, Stream stream) {
  apply_links(s, stream, NULL, s->arguments.view.links.link_count);
}

static const Stage *stages(const Solver *s G_GNUC_UNUSED) {
  static const Stage list[] = {{"shell", collide_border},
                               {"send", start_exchange},
                               {"sweep", collide_interior},
                               {"receive", receive_populations},
                               {NULL, shift_columns},
                               {"links", apply_boundary_conditions},
                               {0}};
  return list;
}

static void after_setting(Solver *s G_GNUC_UNUSED) {}

/* Moves the contents back through scratch. */
static void rewind_columns(Solver *s) {
  if (!s->phase) return;
  const size_t cells = s->setup->voxels.block.length;
  TransferArguments a = {.fields = {state(s)},
                         .field_count = 1,
                         .from = s->all_cells,
                         .buffer = s->device->scratch,
                         .item_bytes = numerics_state_bytes(&s->setup->numerics)};
  s->device->backend->transfer(s->device->main, cells, &a);
  s->phase = 0;
  a.fields[0] = state(s);
  a.from = NULL;
  a.to = s->all_cells;
  s->device->backend->transfer(s->device->main, cells, &a);
}

void sweep_populations(Solver *s) {
  s->arguments.view.state = s->storage->state(s);
  s->kernels->sweep(s->device->main, &s->arguments);
}

const Storage population_storage = {
    create, state, stages, after_setting, rewind_columns, sweep_populations, .in_place = true, .sweep_gathers = true};
