/* The sparse storage, which holds the populations of the fluid cells alone: see lattice/sparse.h. The sweep collides
 * them, streams them and bounces them off plain walls. The boundary conditions of the other links are applied after
 * it. */
#include "cpu/host_arrays.h"
#include "solver/population_storage.h"
#include "solver/sparse_table.h"

enum { RECORD_BATCH = 1 << 16 };

static Columns state_at(const Lattice *lattice, int64_t phase) {
  const Columns home = lattice->fields.field[0].home;
  Columns columns = home;
  columns.swapped = phase % 2;
  for (int i = 0; i < home.count && phase % 2; i++) columns.column[i] = home.column[stencil_opposite(home.count, i)];
  return columns;
}

static Columns state(const Lattice *lattice) { return state_at(lattice, lattice->phase); }

static void list_explicit_links(Lattice *lattice) {
  const Voxels *voxels = &lattice->grid->voxels;
  g_autofree uint8_t *is_explicit = g_malloc(voxels->link_count);
#pragma omp parallel for
  for (uint32_t l = 0; l < voxels->link_count; l++) is_explicit[l] = !voxels->links[l].swept;
  g_autofree uint32_t *list =
      host_compact(is_explicit, 1, voxels->link_count, &population_lists(lattice)->explicit_link_count);
  population_lists(lattice)->explicit_links =
      device_upload(lattice->device, list, population_lists(lattice)->explicit_link_count * sizeof *list);
}

static size_t record_batch(const Lattice *lattice) { return MIN(RECORD_BATCH, lattice->arguments.view.sparse.count); }

static void create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const int directions = grid->numerics.variant.directions;
  Device *device = lattice->device;
  SparseTable table = sparse_table_create(grid);
  const SparseCells host = table.sparse;
  if (host.count > MAX_SPARSE_CELLS)
    error_set(&device->error, STATUS_RESOURCES,
              "sparse storage holds 268 million fluid cells on a rank; use more ranks, which may share a card");
  lattice->arguments.view.sparse = (SparseCells){
      device_upload(device, host.words, grid->voxels.block.length / 32 * sizeof(SparseWord)),
      device_upload(device, host.edges, (size_t)(directions / 2) * host.edge_stride * sizeof(uint32_t)),
      host.edge_stride,
      grid->features & FEATURES_OF_FIELDS ? device_upload(device, host.cells, host.count * sizeof(uint32_t)) : NULL,
      device_upload(device, host.order, divide_up(host.count, SPARSE_CHUNK) * sizeof(uint32_t)),
      host.count};
  Field *field = field_add(&lattice->fields, device, "sparse populations", NULL, 0, host.count);
  const size_t width = numerics_scalar_bytes(&grid->numerics);
  for (int i = 0; i <= directions / 2; i++) {
    /* Opposite columns share an allocation. Columns a power of two apart would share their cache sets. */
    const size_t length = round_up(table.places[i], 32) + 96, stagger = 192 * (size_t)i, apart = i < directions / 2;
    char *memory = device_allocate(device, MEMORY_DEVICE, (stagger + (1 + apart) * length) * width);
    field->home.column[i] = memory ? memory + stagger * width : NULL;
    field->home.column[stencil_opposite(directions, i)] = memory ? memory + (stagger + apart * length) * width : NULL;
  }
  while (field->home.count < directions) field->home.width[field->home.count++] = (uint8_t)width;
  Plan plan = sparse_table_plan(&table, grid);
  lattice->halo = communicator_create(device, grid->world, &plan, &field->home, 1);
  plan_free(&plan);
  sparse_table_free(&table);
  populations_list_cells(lattice);
  list_explicit_links(lattice);
  device_need_scratch(device, record_batch(lattice) * numerics_state_bytes(&grid->numerics));
}

static void start_exchange(Lattice *lattice, Stream stream) {
  const Columns next = state_at(lattice, lattice->phase + 1);
  communicator_start(lattice->halo, stream, &next);
}

static void swap(Lattice *lattice, Stream stream G_GNUC_UNUSED) { lattice->phase = (lattice->phase + 1) % 2; }

static void apply_boundary_conditions(Lattice *lattice, Stream stream) {
  apply_links(lattice, stream, population_lists(lattice)->explicit_links,
              population_lists(lattice)->explicit_link_count);
}

static const Stage *stages(const Lattice *lattice G_GNUC_UNUSED) {
  static const Stage list[] = {{"shell", collide_border},
                               {"send", start_exchange},
                               {"sweep", collide_interior},
                               {NULL, swap},
                               {"receive", receive_populations},
                               {"links", apply_boundary_conditions},
                               {0}};
  return list;
}

static void nothing(Lattice *lattice G_GNUC_UNUSED) {}

/* The checkpoint has a record for each fluid cell of the whole domain, in order. Returns the first record of each row
 * of the block, followed by the total number of records. `counts` has the fluid cells in each row. Collective. */
static uint64_t *locate_rows(const Lattice *lattice, const uint32_t *counts) {
  const GridSetup *grid = lattice->grid;
  const Block *block = &grid->voxels.block;
  int places;
  const int place = decomposition_place_in_row(&grid->decomposition, world_rank(grid->world), &places);
  const size_t rows = (size_t)block->size[1] * (size_t)block->size[2],
               parts = (size_t)block->domain[1] * (size_t)block->domain[2] * (size_t)places;
  g_autofree uint64_t *before = g_new0(uint64_t, parts);
  uint64_t *first = g_new0(uint64_t, rows + 1), total = 0;
  for (size_t row = 0; row < rows; row++) {
    const uint64_t global =
        block_global_index(block, 0, (int)(row % (size_t)block->size[1]), (int)(row / (size_t)block->size[1])) /
        (uint64_t)block->domain[0];
    first[row] = global * (uint64_t)places + (uint64_t)place;
    before[first[row]] = counts[row];
  }
  world_sum(grid->world, before, parts);
  for (size_t part = 0; part < parts; part++) {
    total += before[part];
    before[part] = total - before[part];
  }
  for (size_t row = 0; row < rows; row++) first[row] = before[first[row]];
  first[rows] = total;
  return first;
}

/* Returns the number of fluid cells in each row of the block. The caller frees it. */
static uint32_t *count_rows(const Voxels *voxels) {
  const Block *block = &voxels->block;
  uint32_t *counts = g_new0(uint32_t, (size_t)block->size[1] * (size_t)block->size[2] + 1);
#pragma omp parallel for
  for (int z = 0; z < block->size[2]; z++)
    for (int y = 0; y < block->size[1]; y++)
      for (int x = 0; x < block->size[0]; x++)
        counts[(size_t)z * (size_t)block->size[1] + (size_t)y] +=
            mask_is_fluid(voxels->mask[block_index(block, x, y, z)]);
  return counts;
}

static void serialise(Lattice *lattice, Archive *archive) {
  const Block *block = &lattice->grid->voxels.block;
  const size_t bytes = numerics_state_bytes(&lattice->grid->numerics),
               rows = (size_t)block->size[1] * (size_t)block->size[2];
  g_autofree uint32_t *left = count_rows(&lattice->grid->voxels);
  g_autofree uint64_t *next = locate_rows(lattice, left);
  g_autofree char *records = g_malloc0(record_batch(lattice) * bytes);
  if (archive_loads(archive)) lattice->phase = lattice->step % 2; /* so that replays still begin on even steps */
  RecordArguments a = {lattice_view(lattice), 0, lattice->device->scratch, archive_loads(archive)};
  archive_begin(archive, lattice->fields.field[0].name, bytes, next[rows]);
  for (size_t row = 0, count; a.first < a.view.sparse.count; a.first += (uint32_t)count) {
    count = MIN(record_batch(lattice), a.view.sparse.count - a.first);
    if (!a.loads) {
      lattice->kernels->copy_sparse_cells(lattice->device->main, count, &a);
      device_download(lattice->device, records, a.records, count * bytes);
    }
    for (size_t done = 0, run = 0; done < count; done += run) {
      while (row < rows && !left[row]) row++;
      const uint64_t first = next[row];
      for (run = 0; done + run < count && row < rows && (!left[row] || next[row] == first + run); row += !left[row]) {
        const uint32_t taken = (uint32_t)MIN(left[row], count - done - run);
        run += taken;
        next[row] += taken;
        left[row] -= taken;
      }
      archive_transfer(archive, first, run, records + done * bytes);
    }
    if (!a.loads) continue;
    lattice->device->backend->copy(lattice->device->main, a.records, records, count * bytes);
    lattice->kernels->copy_sparse_cells(lattice->device->main, count, &a);
    lattice->device->backend->stream_wait(lattice->device->main);
  }
  archive_end(archive);
}

const Storage sparse_storage = {.state_bytes = sizeof(PopulationLists),
                                .create = create,
                                .columns = state,
                                .stages = stages,
                                .rewind = nothing,
                                .trial = sweep_populations,
                                .serialise = serialise,
                                .in_place = true};
