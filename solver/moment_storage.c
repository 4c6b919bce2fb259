/* The moment storage. Each step fills the old state's halo, reads that state, and writes a new one. So anything may
 * set cells between two steps.
 *
 * With two copies, a side stream exchanges the halo during the sweep, and then updates the listed cells, which include
 * all that border another rank. With shared buffers there is one copy and a few spare layers along the last axis. The
 * block is updated slab by slab, each into the room that the one before it has left, so the state slides down in one
 * step and back up in the next. */
#include "cpu/host_arrays.h"
#include "grid/sweep_tiles.h"
#include "lattice/bricks.h"
#include "solver/solver.h"

enum { MOST_TRIAL_CELLS = 150000000 };

typedef struct {
  uint32_t *slab_start, *tile_start; /* where each slab's listed cells and its tiles begin, and one entry more */
  size_t spare_cells;
  Event forked, joined; /* order the side stream against the main one */
} MomentState;

static MomentState *moment_state(const Lattice *lattice) { return lattice->storage_state; }
static int last_axis(const Lattice *lattice) { return lattice->grid->numerics.units.dimensions - 1; }
static int layers(const Lattice *lattice) { return lattice->grid->voxels.block.size[last_axis(lattice)]; }
static int slab_layers(const Lattice *lattice) {
  return (int)divide_up((size_t)layers(lattice), (size_t)MAX(lattice->solver->slabs, 1));
}

/* The spare room holds one slab and one more layer, because a slab reads one layer past itself. */
static size_t count_spare_cells(const Lattice *lattice) {
  size_t most = 0, begin, end;
  for (int first = 0; first < layers(lattice) && lattice->solver->slabs; first += slab_layers(lattice))
    for (int low = first - 1; low <= first; low++) {
      block_layer_cells(&lattice->grid->voxels.block, last_axis(lattice), low, low + slab_layers(lattice), &begin,
                        &end);
      most = MAX(most, end - begin);
    }
  return most;
}

static Columns state_at(const Lattice *lattice, int64_t phase) {
  if (!lattice->solver->slabs) return field_find(&lattice->fields, phase % 2 ? "next moments" : "moments")->home;
  return columns_from(field_find(&lattice->fields, "moments")->home,
                      phase % 2 ? 0 : moment_state(lattice)->spare_cells);
}

static Columns state(const Lattice *lattice) { return state_at(lattice, lattice->phase); }

/* Sets the bytes per cell of each column of kernels/moment_state.h, and returns the number of columns. */
static int column_widths(const Numerics *n, int widths[3]) {
  const int last = n->variant.precision == PRECISION_FIXED16 ? 2 : 4, packed = (int)numerics_state_bytes(n) - last;
  int count = 0;
  for (int done = 0; done < packed; done += 16) widths[count++] = MIN(16, packed);
  widths[count++] = last;
  return count;
}

/* Uploads the listed cells, which are the fluid cells that the sweep skips, slab by slab. */
static void list_cells(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const Voxels *voxels = &grid->voxels;
  g_autofree ListedCell *cells = g_new(ListedCell, grid->listed_count);
  g_autofree uint32_t *slabs = g_new(uint32_t, grid->listed_count),
                      *counts = g_new0(uint32_t, lattice->solver->slabs + 1);
  for (uint32_t i = 0; i < grid->listed_count; i++) {
    int at[3];
    block_coordinates(&voxels->block, grid->listed[i], at);
    slabs[i] = (uint32_t)(at[last_axis(lattice)] / slab_layers(lattice));
    counts[slabs[i]]++;
  }
  const uint32_t *start = moment_state(lattice)->slab_start = host_scan(counts, (size_t)lattice->solver->slabs + 1);
  for (uint32_t i = 0, linked = 0; i < grid->listed_count; i++) {
    const uint32_t cell = grid->listed[i];
    while (linked < voxels->cell_count && voxels->cells[linked].cell < cell) linked++;
    cells[start[slabs[i] + 1] - counts[slabs[i]]--] =
        voxels->mask[cell] & MASK_LINKED ? voxels->cells[linked] : (ListedCell){cell, 0, 0};
  }
  const bool same_list = grid->listed_count == voxels->cell_count && voxels->cell_count &&
                         memcmp(cells, voxels->cells, voxels->cell_count * sizeof *cells) == 0;
  lattice->arguments.cells = same_list ? lattice->arguments.view.links.cells
                                       : device_upload(lattice->device, cells, grid->listed_count * sizeof *cells);
}

static void list_tiles(Lattice *lattice) {
  g_autoptr(GArray) tiles =
      sweep_tiles_find(&lattice->grid->voxels, lattice->kernels->tile_limits, slab_layers(lattice));
  g_autofree uint32_t *counts = g_new0(uint32_t, lattice->solver->slabs + 1);
  for (guint i = 0; i < tiles->len; i++)
    counts[g_array_index(tiles, Box, i).low[last_axis(lattice)] / slab_layers(lattice)]++;
  moment_state(lattice)->tile_start = host_scan(counts, (size_t)lattice->solver->slabs + 1);
  lattice->arguments.tiles = device_upload_array(lattice->device, tiles);
}

static void create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const Block *block = &grid->voxels.block;
  int widths[3];
  const int columns = column_widths(&grid->numerics, widths);
  moment_state(lattice)->spare_cells = count_spare_cells(lattice);
  const Field *field = field_add(&lattice->fields, lattice->device, "moments", widths, columns,
                                 block->length + moment_state(lattice)->spare_cells);
  if (!lattice->solver->slabs)
    field_add(&lattice->fields, lattice->device, "next moments", widths, columns, block->length)->transient = true;
  lattice->halo = lattice_halo_create(lattice, &field->home, 1);
  list_cells(lattice);
  if (block_has_bricks(block)) list_tiles(lattice);
  moment_state(lattice)->forked = device_event(lattice->device, false);
  moment_state(lattice)->joined = device_event(lattice->device, false);
}

static void free_storage(Lattice *lattice) {
  g_free(moment_state(lattice)->slab_start);
  g_free(moment_state(lattice)->tile_start);
}

static bool uses_side(const Lattice *lattice) {
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (models[row]->before_flow.beside_sweep || models[row]->complete_halos) return true;
  return lattice->grid->listed_count || communicator_is_remote(lattice->halo);
}

static void fork_side(Lattice *lattice, Stream stream) {
  lattice->arguments.next = state_at(lattice, lattice->phase + 1);
  if (!uses_side(lattice)) return;
  lattice->device->backend->event_record(moment_state(lattice)->forked, stream);
  lattice->device->backend->stream_after(lattice->device->side, moment_state(lattice)->forked);
}

static void join_side(Lattice *lattice, Stream stream) {
  if (!uses_side(lattice)) return;
  lattice->device->backend->event_record(moment_state(lattice)->joined, lattice->device->side);
  lattice->device->backend->stream_after(stream, moment_state(lattice)->joined);
}

static void update_listed_in(Lattice *lattice, Stream stream, int slab) {
  StepArguments a = lattice->arguments;
  a.cells += moment_state(lattice)->slab_start[slab];
  lattice->kernels->update_listed(
      stream, moment_state(lattice)->slab_start[slab + 1] - moment_state(lattice)->slab_start[slab], &a);
}

static void sweep_range(Lattice *lattice, Stream stream, int first, int end) {
  lattice->arguments.first = first;
  lattice->arguments.count = end - first;
  lattice->kernels->sweep(stream, &lattice->arguments);
}

static void sweep_slab(Lattice *lattice, Stream stream, int slab) {
  const uint32_t *start = moment_state(lattice)->tile_start;
  if (start)
    sweep_range(lattice, stream, (int)start[slab], (int)start[slab + 1]);
  else
    sweep_range(lattice, stream, slab * slab_layers(lattice), MIN((slab + 1) * slab_layers(lattice), layers(lattice)));
}

static void update_listed(Lattice *lattice, Stream stream) { update_listed_in(lattice, stream, 0); }
static void sweep(Lattice *lattice, Stream stream) { sweep_slab(lattice, stream, 0); }
static void start_exchange(Lattice *lattice, Stream stream) {
  communicator_start(lattice->halo, stream, &lattice->arguments.view.state);
}
static void finish_exchange(Lattice *lattice, Stream stream) {
  communicator_finish(lattice->halo, stream, &lattice->arguments.view.state);
}
static void copy_periodic(Lattice *lattice, Stream stream) {
  communicator_copy(lattice->halo, stream, &lattice->arguments.view.state);
}
static void swap(Lattice *lattice, Stream stream G_GNUC_UNUSED) { lattice->phase = (lattice->phase + 1) % 2; }

static void update_slabs(Lattice *lattice, Stream stream) {
  const int count = (int)divide_up((size_t)layers(lattice), (size_t)slab_layers(lattice));
  for (int turn = 0; turn < count; turn++) {
    const int slab = lattice->phase % 2 ? count - 1 - turn : turn;
    fork_side(lattice, stream);
    update_listed_in(lattice, lattice->device->side, slab);
    sweep_slab(lattice, stream, slab);
    join_side(lattice, stream);
  }
}

static void step_by_model(Lattice *lattice, Stream stream G_GNUC_UNUSED) {
  lattice->arguments.next = state_at(lattice, lattice->phase + 1);
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (models[row]->step_flow) models[row]->step_flow(lattice);
}

/* The host waits in `receive`, so with several ranks the sweep is queued before it. */
static const Stage *stages(const Lattice *lattice) {
  static const Stage alone[] = {{"periodic", copy_periodic},
                                {NULL, fork_side},
                                {"listed", update_listed, .on_side = true, .applies_links = true},
                                {"sweep", sweep},
                                {NULL, join_side},
                                {NULL, swap},
                                {0}};
  static const Stage with_ranks[] = {{"periodic", copy_periodic},
                                     {NULL, fork_side},
                                     {"send", start_exchange, .on_side = true},
                                     {"sweep", sweep},
                                     {"receive", finish_exchange, .on_side = true},
                                     {"listed", update_listed, .on_side = true, .applies_links = true},
                                     {NULL, join_side},
                                     {NULL, swap},
                                     {0}};
  static const Stage shared[] = {{"send", start_exchange},
                                 {"periodic", copy_periodic},
                                 {"receive", finish_exchange},
                                 {"sweep", update_slabs},
                                 {NULL, swap},
                                 {0}};
  static const Stage by_model[] = {{"send", start_exchange},
                                   {"periodic", copy_periodic},
                                   {"receive", finish_exchange},
                                   {"sweep", step_by_model, .applies_links = true},
                                   {NULL, swap},
                                   {0}};
  static const Stage by_model_alone[] = {{"sweep", step_by_model}, {NULL, swap}, {0}};
  if (lattice->grid->c->needs.phase) return case_has_free_surface(lattice->grid->c) ? by_model : by_model_alone;
  return lattice->solver->slabs ? shared : world_size(lattice->grid->world) > 1 ? with_ranks : alone;
}

/* The buffers cannot be rewound, since only a step moves the state from one to the other. */
static void rewind_buffers(Lattice *lattice G_GNUC_UNUSED) {}

static void trial(Lattice *lattice) {
  const size_t layer_cells = lattice->grid->voxels.block.stride[last_axis(lattice)];
  lattice->arguments.view.state = state(lattice);
  lattice->arguments.next = state_at(lattice, lattice->phase + 1);
  sweep_range(lattice, lattice->device->main, 0,
              MIN(slab_layers(lattice), (int)divide_up(MOST_TRIAL_CELLS, layer_cells)));
}

const Storage moment_storage = {.state_bytes = sizeof(MomentState),
                                .create = create,
                                .free = free_storage,
                                .columns = state,
                                .stages = stages,
                                .rewind = rewind_buffers,
                                .trial = trial};
