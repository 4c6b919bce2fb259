#include "solver/sparse_table.h"

#include "cpu/host_arrays.h"
#include "numerics/dynamics.h"

/* Marks an edge that has no neighbour in this block, until it is given a spare place. */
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
    words[w].before = before[w];
    uint32_t index = before[w];
    for (uint32_t left = words[w].fluid; left; left &= left - 1)
      cells[index++] = (uint32_t)(32 * w) + (uint32_t)__builtin_ctz(left);
  }
  *sparse =
      (SparseCells){words, NULL, round_up((size_t)before[count] + 1, SPARSE_CHUNK) + 32, cells, NULL, before[count]};
}

/* Orders the chunks strip by strip across y, so that the sweep reaches a chunk's neighbours along z soon after it. */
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
    const uint32_t index = sparse_index_of(sparse, listed.cell);
    for (int k = 0; k < count_bits(listed.cut); k++) {
      const Link *link = &voxels->links[listed.first_link + (uint32_t)k];
      const bool ahead = link->direction > directions / 2;
      edges[(size_t)(ahead ? stencil_opposite(directions, link->direction) : link->direction) * sparse->edge_stride +
            index] |= ahead ? link->swept * EDGE_AHEAD_BOUNCES : link->swept * EDGE_BEHIND_BOUNCES | NEEDS_SPARE;
    }
  }
}

static void find_neighbours(uint32_t *edges, const SparseCells *sparse, const Voxels *voxels, int directions) {
  const Block *block = &voxels->block;
  int velocity[MAX_DIRECTIONS][3] = {{0}};
  for (int i = 0; i < 3 * directions; i++) velocity[i / 3][i % 3] = stencil_velocity(directions, i / 3, i % 3);
#pragma omp parallel for
  for (uint32_t index = 0; index < sparse->count; index++) {
    int at[3];
    block_coordinates(block, sparse->cells[index], at);
    for (int i = 0; i < directions / 2; i++) {
      uint32_t *edge = &edges[(size_t)i * sparse->edge_stride + index];
      int behind[3] = {at[0] + velocity[i][0], at[1] + velocity[i][1], at[2] + velocity[i][2]};
      if (!(*edge & NEEDS_SPARE))
        *edge |= block_wrap_own(block, behind)
                     ? sparse_index_of(sparse, block_index(block, behind[0], behind[1], behind[2]))
                     : NEEDS_SPARE;
      if (voxels->mask[sparse->cells[index]] & MASK_SKIP) *edge |= EDGE_LISTED;
    }
  }
}

SparseTable sparse_table_create(const GridSetup *grid) {
  const int directions = grid->numerics.variant.directions, pairs = directions / 2;
  SparseTable table = {0};
  SparseCells *sparse = &table.sparse;
  number_cells(sparse, &grid->voxels);
  uint32_t *edges = g_new0(uint32_t, (size_t)pairs * sparse->edge_stride);
  sparse->edges = edges;
  sparse->order = order_chunks(sparse, &grid->voxels.block);
  mark_links(edges, sparse, &grid->voxels, directions);
  find_neighbours(edges, sparse, &grid->voxels, directions);
  table.places[pairs] = sparse->count + 1;
#pragma omp parallel for
  for (int i = 0; i < pairs; i++) {
    uint32_t *column = edges + (size_t)i * sparse->edge_stride, spare = sparse->count + 1;
    column[sparse->count] = sparse->count;
    for (uint32_t index = 0; index < sparse->count; index++)
      if ((column[index] & EDGE_PLACE) == NEEDS_SPARE) column[index] = (column[index] & ~EDGE_PLACE) | spare++;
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

/* A request for the population that the global cell `at` sends in a direction. `to` is where the requester stores
 * it. */
typedef struct {
  int at[3], direction;
  PopulationAddress to;
} Request;

/* Requests a population from the neighbour of `cell` in the direction `out`. The offset to that neighbour is zero on
 * the axes whose bits are set in `held`. */
static void add_request(GArray **by_rank, const SparseCells *sparse, const GridSetup *grid, uint32_t cell, int out,
                        int held, int direction) {
  const Block *block = &grid->voxels.block;
  const int directions = grid->numerics.variant.directions;
  Request request = {.direction = direction,
                     .to = incoming_address(sparse, false, sparse_index_of(sparse, cell), directions,
                                            stencil_opposite(directions, out))};
  block_coordinates(block, cell, request.at);
  for (int a = 0; a < 3; a++)
    request.at[a] =
        block_global_coordinate(block, a, request.at[a] + (held >> a & 1 ? 0 : stencil_velocity(directions, out, a)));
  const int rank = world_rank(grid->world), holder = decomposition_holder(&grid->decomposition, request.at, rank);
  if (holder != rank || held) g_array_append_val(by_rank[holder], request);
}

static void list_requests(GArray **by_rank, const SparseCells *sparse, const GridSetup *grid) {
  const Voxels *voxels = &grid->voxels;
  const int directions = grid->numerics.variant.directions;
  const ListedCell *linked = voxels->cells, *end = linked + voxels->cell_count;
  for (const uint32_t *cell = grid->listed; cell < grid->listed + grid->listed_count; cell++) {
    while (linked < end && linked->cell < *cell) linked++;
    const uint32_t cut = linked < end && linked->cell == *cell ? linked->cut : 0;
    for (int out = 0; out < directions && is_border_cell(&voxels->block, *cell); out++)
      if (!(cut >> out & 1)) add_request(by_rank, sparse, grid, *cell, out, 0, stencil_opposite(directions, out));
  }
  for (const Link *link = voxels->links; link < voxels->links + voxels->link_count; link++)
    if (link->rule != RULE_WALL)
      add_request(by_rank, sparse, grid, link->cell, link->direction, link->across,
                  link_source_direction(directions, *link));
}

static void add_address(CellList *list, PopulationAddress address) {
  const uint8_t column = (uint8_t)address.column;
  g_array_append_val(list->cells, address.place);
  g_array_append_val(list->components, column);
}

Plan sparse_table_plan(const SparseTable *table, const GridSetup *grid) {
  const SparseCells *sparse = &table->sparse;
  const int ranks = world_size(grid->world), rank = world_rank(grid->world);
  g_autofree GArray **by_rank = g_new(GArray *, ranks);
  g_autofree int *asked = g_new(int, ranks), *granted = g_new(int, ranks);
  for (int peer = 0; peer < ranks; peer++) by_rank[peer] = g_array_new(false, false, sizeof(Request));
  list_requests(by_rank, sparse, grid);
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(Request));
  for (int peer = 0; peer < ranks; peer++) {
    asked[peer] = (int)by_rank[peer]->len;
    g_array_append_vals(all, by_rank[peer]->data, by_rank[peer]->len);
    g_array_unref(by_rank[peer]);
  }
  g_autofree Request *arrived = world_all_to_all(grid->world, all->data, sizeof(Request), asked, granted);
  Plan plan = plan_create();
  const Request *theirs = arrived, *own = (const Request *)(void *)all->data;
  for (int peer = 0; peer < ranks; peer++) {
    for (int i = 0; i < granted[peer]; i++, theirs++)
      add_address(peer == rank ? &plan.copy_from : &plan.send,
                  outgoing_address(sparse, false,
                                   sparse_index_of(sparse, block_index_of_global(&grid->voxels.block, theirs->at)),
                                   grid->numerics.variant.directions, theirs->direction));
    for (int i = 0; i < asked[peer]; i++) add_address(peer == rank ? &plan.copy_to : &plan.receive, own++->to);
    plan_end_route(&plan, peer);
  }
  return plan;
}
