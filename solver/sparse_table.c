#include "solver/sparse_table.h"

#include "cpu/host_arrays.h"
#include "numerics/dynamics.h"

#define NEEDS_SPARE EDGE_PLACE

static void number_cells(SparseCells *sparse, const Voxels *voxels) {
  const size_t count = voxels->block.length / 32;
  SparseWord *words = g_new0(SparseWord, count);
  g_autofree uint32_t *counts = g_new(uint32_t, count);
#pragma omp parallel for
  for (size_t w = 0; w < count; w++) {
    for (size_t bit = 0; bit < 32; bit++)
      words[w].fluid |= (uint32_t)mask_is_own_fluid(voxels->mask[32 * w + bit]) << bit;
    counts[w] = (uint32_t)count_bits(words[w].fluid);
  }
  g_autofree uint32_t *before = host_scan(counts, count);
  uint32_t *cells = g_new(uint32_t, (size_t)before[count] + 1);
#pragma omp parallel for
  for (size_t w = 0; w < count; w++) {
    uint32_t sparse_index = words[w].before = before[w];
    for (uint32_t left = words[w].fluid; left; left &= left - 1)
      cells[sparse_index++] = (uint32_t)(32 * w) + (uint32_t)__builtin_ctz(left);
  }
  *sparse =
      (SparseCells){words, NULL, round_up((size_t)before[count] + 1, SPARSE_CHUNK) + 32, cells, NULL, before[count]};
}

/* Strip by strip across y, so that the next layer along z comes soon. */
static uint32_t *order_chunks(const SparseCells *sparse, const Block *block) {
  enum { STRIP_CELLS = 16384 };
  const size_t count = divide_up(sparse->count, SPARSE_CHUNK);
  uint32_t *order = host_sequence(count);
  g_autofree uint32_t *strips = g_new(uint32_t, count);
  for (size_t chunk = 0; chunk < count; chunk++) {
    int at[3];
    block_coordinates(block, sparse->cells[chunk * SPARSE_CHUNK], at);
    strips[chunk] = (uint32_t)(at[1] / MAX(STRIP_CELLS / block->size[0], 8));
  }
  host_sort(strips, order, count);
  return order;
}

static void mark_links(uint32_t *edges, const SparseCells *sparse, const Voxels *voxels, int directions) {
#pragma omp parallel for
  for (uint32_t i = 0; i < voxels->cell_count; i++) {
    const ListedCell listed = voxels->cells[i];
    const uint32_t sparse_index = sparse_index_of(sparse, listed.cell);
    for (int k = 0; k < count_bits(listed.cut); k++) {
      const Link *link = &voxels->links[listed.first_link + (uint32_t)k];
      const bool ahead = link->direction > directions / 2;
      edges[(size_t)(ahead ? stencil_opposite(directions, link->direction) : link->direction) * sparse->edge_stride +
            sparse_index] |= ahead ? link->swept * EDGE_AHEAD_BOUNCES : link->swept * EDGE_BEHIND_BOUNCES | NEEDS_SPARE;
    }
  }
}

static void find_neighbours(uint32_t *edges, const SparseCells *sparse, const Voxels *voxels, int directions) {
  const Block *block = &voxels->block;
  int velocity[MAX_DIRECTIONS][3] = {{0}};
  for (int i = 0; i < 3 * directions; i++) velocity[i / 3][i % 3] = stencil_velocity(directions, i / 3, i % 3);
#pragma omp parallel for
  for (uint32_t sparse_index = 0; sparse_index < sparse->count; sparse_index++) {
    int at[3];
    block_coordinates(block, sparse->cells[sparse_index], at);
    for (int i = 0; i < directions / 2; i++) {
      uint32_t *edge = &edges[(size_t)i * sparse->edge_stride + sparse_index];
      int behind[3] = {at[0] + velocity[i][0], at[1] + velocity[i][1], at[2] + velocity[i][2]};
      if (!(*edge & NEEDS_SPARE))
        *edge |= block_wrap_own(block, behind)
                     ? sparse_index_of(sparse, block_index(block, behind[0], behind[1], behind[2]))
                     : NEEDS_SPARE;
      if (voxels->mask[sparse->cells[sparse_index]] & MASK_SKIP) *edge |= EDGE_LISTED;
    }
  }
}

SparseTable sparse_table_create(const GridSetup *setup) {
  const int directions = setup->numerics.variant.directions, pairs = directions / 2;
  SparseTable table = {0};
  SparseCells *sparse = &table.sparse;
  number_cells(sparse, &setup->voxels);
  uint32_t *edges = g_new0(uint32_t, (size_t)pairs * sparse->edge_stride);
  sparse->edges = edges;
  sparse->order = order_chunks(sparse, &setup->voxels.block);
  mark_links(edges, sparse, &setup->voxels, directions);
  find_neighbours(edges, sparse, &setup->voxels, directions);
  table.places[pairs] = sparse->count + 1;
#pragma omp parallel for
  for (int i = 0; i < pairs; i++) {
    uint32_t *column = edges + (size_t)i * sparse->edge_stride, spare = sparse->count + 1;
    column[sparse->count] = sparse->count;
    for (uint32_t sparse_index = 0; sparse_index < sparse->count; sparse_index++)
      if ((column[sparse_index] & EDGE_PLACE) == NEEDS_SPARE)
        column[sparse_index] = (column[sparse_index] & ~EDGE_PLACE) | spare++;
    table.places[i] = table.places[stencil_opposite(directions, i)] = spare;
  }
  return table;
}

void sparse_table_free(SparseTable *table) {
  g_free((void *)table->sparse.words);
  g_free((void *)table->sparse.edges);
  g_free((void *)table->sparse.cells);
  g_free((void *)table->sparse.order);
}

/* What a cell of the domain sends in a direction, and where it is wanted. */
typedef struct {
  int at[3], direction;
  PopulationAddress to;
} Order;

/* From the cell that lies a step along `out` from one of the block's, on the axes that are not `held`. */
static void add_order(GArray **by_rank, const SparseCells *sparse, const GridSetup *setup, uint32_t cell, int out,
                      int held, int direction) {
  const Block *block = &setup->voxels.block;
  const int directions = setup->numerics.variant.directions;
  Order order = {.direction = direction,
                 .to = incoming_address(sparse, false, sparse_index_of(sparse, cell), directions,
                                        stencil_opposite(directions, out))};
  block_coordinates(block, cell, order.at);
  for (int a = 0; a < 3; a++)
    order.at[a] =
        block_global_coordinate(block, a, order.at[a] + (held >> a & 1 ? 0 : stencil_velocity(directions, out, a)));
  const int rank = world_rank(setup->world), holder = decomposition_holder(&setup->decomposition, order.at, rank);
  if (holder != rank || held) g_array_append_val(by_rank[holder], order);
}

static void list_orders(GArray **by_rank, const SparseCells *sparse, const GridSetup *setup) {
  const Voxels *voxels = &setup->voxels;
  const int directions = setup->numerics.variant.directions;
  const ListedCell *linked = voxels->cells, *end = linked + voxels->cell_count;
  for (const uint32_t *cell = setup->listed; cell < setup->listed + setup->listed_count; cell++) {
    while (linked < end && linked->cell < *cell) linked++;
    const uint32_t cut = linked < end && linked->cell == *cell ? linked->cut : 0;
    for (int out = 0; out < directions && is_border_cell(&voxels->block, *cell); out++)
      if (!(cut >> out & 1)) add_order(by_rank, sparse, setup, *cell, out, 0, stencil_opposite(directions, out));
  }
  for (const Link *link = voxels->links; link < voxels->links + voxels->link_count; link++)
    if (link->rule != RULE_WALL)
      add_order(by_rank, sparse, setup, link->cell, link->direction, link->across,
                link_source_direction(directions, *link));
}

static void add_address(CellList *list, PopulationAddress address) {
  const uint8_t column = (uint8_t)address.column;
  g_array_append_val(list->cells, address.place);
  g_array_append_val(list->components, column);
}

Plan sparse_table_plan(const SparseTable *table, const GridSetup *setup) {
  const SparseCells *sparse = &table->sparse;
  const int ranks = world_size(setup->world), rank = world_rank(setup->world);
  g_autofree GArray **by_rank = g_new(GArray *, ranks);
  g_autofree int *asked = g_new(int, ranks), *granted = g_new(int, ranks);
  for (int peer = 0; peer < ranks; peer++) by_rank[peer] = g_array_new(false, false, sizeof(Order));
  list_orders(by_rank, sparse, setup);
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(Order));
  for (int peer = 0; peer < ranks; peer++) {
    asked[peer] = (int)by_rank[peer]->len;
    g_array_append_vals(all, by_rank[peer]->data, by_rank[peer]->len);
    g_array_unref(by_rank[peer]);
  }
  g_autofree Order *arrived = world_all_to_all(setup->world, all->data, sizeof(Order), asked, granted);
  Plan plan = plan_create();
  const Order *theirs = arrived, *own = (const Order *)(void *)all->data;
  for (int peer = 0; peer < ranks; peer++) {
    for (int i = 0; i < granted[peer]; i++, theirs++)
      add_address(peer == rank ? &plan.copy_from : &plan.send,
                  outgoing_address(sparse, false,
                                   sparse_index_of(sparse, block_index_of_global(&setup->voxels.block, theirs->at)),
                                   setup->numerics.variant.directions, theirs->direction));
    for (int i = 0; i < asked[peer]; i++) add_address(peer == rank ? &plan.copy_to : &plan.receive, own++->to);
    plan_end_route(&plan, peer);
  }
  return plan;
}
