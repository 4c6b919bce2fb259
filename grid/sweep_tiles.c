/* The block is cut into strips along x. Each strip, seen along x, is then covered by bands of rows from low y to high.
 * A band may begin at any row, so a thin layer that lies along a wall needs only one. */
#include "grid/sweep_tiles.h"

#include "cpu/host_arrays.h"
#include "lattice/bricks.h"

/* A tile collides one more plane at each end, and takes about as long as a third to start. Each plane has two more rows
 * and their ends, and a small tile leaves some of the device idle. */
enum { EXTRA_PLANES = 3, EXTRA_ROWS = 5, LEAST_DEPTH = 6 };

/* The rows of one strip. Each has a bit for every brick along x in which it has cells to update. */
typedef struct {
  Box box;
  uint8_t *rows;
} Strip;

static uint8_t *row_at(const Strip *strip, int y, int z) {
  const Box *box = &strip->box;
  return &strip->rows[(size_t)(z - box->low[2]) * (size_t)(box->high[1] - box->low[1]) + (size_t)(y - box->low[1])];
}

/* A ghost cell beside an absent one would pull nonsense from it. It is only read, and then filled again. */
static bool needs_update(const Voxels *voxels, uint32_t cell) {
  if (voxels->mask[cell] & MASK_SKIP) return false;
  if (!mask_is_copy(voxels->mask[cell])) return true;
  const Neighbours around = block_neighbours(&voxels->block, cell);
  for (int face = 0; face < 4 + 2 * voxels->block.halo[2]; face++)
    if (voxels->mask[neighbour_across(&around, face)] == MASK_OF_ABSENT) return false;
  return true;
}

static Strip strip_of(const Voxels *voxels, const uint32_t *bricks, size_t count, int width) {
  const Block *block = &voxels->block;
  Strip strip = {{{0}}};
  for (size_t i = 0; i < count; i++) {
    const int *at = block->bricks.corners[bricks[i]].at, x = at[0] / width * width;
    const Box box = {{x, at[1], at[2]}, {x + width, at[1] + BRICK_SIDE, at[2] + (block->halo[2] ? BRICK_SIDE : 1)}};
    strip.box = i ? box_around(strip.box, box) : box;
  }
  strip.rows = g_malloc0((size_t)box_cells(strip.box) / (size_t)width);
  for (size_t i = 0; i < count; i++)
    for (uint32_t cell = bricks[i] << brick_bits(block); cell >> brick_bits(block) == bricks[i]; cell++) {
      if (!needs_update(voxels, cell)) continue;
      int at[3];
      block_coordinates(block, cell, at);
      *row_at(&strip, at[1], at[2]) |= (uint8_t)(1U << at[0] % width / BRICK_LENGTH);
      cell |= BRICK_LENGTH - 1;
    }
  return strip;
}

/* Shrinks a tile to its rows that have work, and clears those. */
static Box take_tile(Strip *strip, Box tile) {
  unsigned bricks = 0;
  int top = tile.low[1];
  for (int z = tile.low[2]; z < tile.high[2]; z++)
    for (int y = tile.low[1]; y < tile.high[1]; y++) {
      if (*row_at(strip, y, z)) top = MAX(top, y + 1);
      bricks |= *row_at(strip, y, z);
      *row_at(strip, y, z) = 0;
    }
  tile.high[0] = tile.low[0] + BRICK_LENGTH * (int)g_bit_storage(bricks);
  tile.low[0] += BRICK_LENGTH * __builtin_ctz(bricks);
  tile.high[1] = top;
  return tile;
}

static bool has_work(const Strip *strip, int y, int rows, int z) {
  for (int k = y; k < MIN(y + rows, strip->box.high[1]); k++)
    if (*row_at(strip, k, z)) return true;
  return false;
}

/* Returns the end of the run of planes from z on that have work in `lead` rows from y on. It bridges short gaps, but no
 * plane that an earlier tile reaches into. */
static int end_of_run(const Strip *strip, const int *covered, int y, int lead, int z) {
  int end = z;
  for (; z < MIN(strip->box.high[2], end + EXTRA_PLANES) && covered[z - strip->box.low[2]] <= y; z++)
    if (has_work(strip, y, lead, z)) end = z + 1;
  return end;
}

/* A band begins wherever its first row has work, and goes on along z while any of its `lead` first rows has. Returns
 * the work, in rows. */
static size_t cover(const Strip *whole, int height, int lead, GArray *tiles) {
  const Box box = whole->box;
  Strip strip = {box, g_memdup2(whole->rows, (size_t)(box.high[1] - box.low[1]) * (size_t)(box.high[2] - box.low[2]))};
  g_autofree int *covered = g_new0(int, box.high[2] - box.low[2]); /* the first row above each plane's tiles */
  size_t work = 0;
  for (int y = MAX(box.low[1], 0); y < box.high[1]; y++)
    for (int z = box.low[2], end; z < box.high[2]; z = MAX(z + 1, end)) {
      end = has_work(&strip, y, lead, z) ? end_of_run(&strip, covered, y, lead, z) : z;
      bool begins = false;
      for (int k = z; k < end; k++) begins |= *row_at(&strip, y, k) != 0;
      if (!begins) continue;
      const Box tile = take_tile(&strip, (Box){{box.low[0], y, z}, {box.high[0], MIN(y + height, box.high[1]), end}});
      for (int k = z; k < end; k++) covered[k - box.low[2]] = tile.high[1];
      work += (size_t)(end - z + EXTRA_PLANES) * (size_t)(tile.high[1] - y + EXTRA_ROWS);
      g_array_append_val(tiles, tile);
    }
  g_free(strip.rows);
  return work;
}

/* A long lead suits slanted layers, and a short one suits those along the axes. */
static GArray *best_cover(const Strip *strip, int height) {
  GArray *best = NULL;
  size_t least = SIZE_MAX;
  for (int lead = 1; lead < 2 * height; lead *= 2) {
    g_autoptr(GArray) tiles = g_array_new(false, false, sizeof(Box));
    const size_t work = cover(strip, height, MIN(lead, height), tiles);
    if (work >= least) continue;
    least = work;
    if (best) g_array_unref(best);
    best = g_steal_pointer(&tiles);
  }
  return best;
}

static GArray *cover_block(const Voxels *voxels, TileLimits limits) {
  const Block *block = &voxels->block;
  const size_t count = block->bricks.count, strips = divide_up((size_t)block->size[0], (size_t)limits.width);
  g_autofree uint32_t *bricks = host_sequence(count), *keys = g_new(uint32_t, count),
                      *sizes = g_new0(uint32_t, strips + 1);
  for (size_t i = 0; i < count; i++) {
    const int x = block->bricks.corners[i].at[0];
    keys[i] = (uint32_t)(x < 0 || x >= block->size[0] ? (int)strips : x / limits.width);
    sizes[keys[i]]++;
  }
  host_sort(keys, bricks, count);
  g_autofree uint32_t *first = host_scan(sizes, strips);
  GArray *all = g_array_new(false, false, sizeof(Box));
#pragma omp parallel for ordered schedule(dynamic)
  for (size_t i = 0; i < strips; i++) {
    if (!sizes[i]) continue;
    const Strip strip = strip_of(voxels, bricks + first[i], sizes[i], limits.width);
    g_autoptr(GArray) tiles = best_cover(&strip, limits.height);
    g_free(strip.rows);
#pragma omp ordered
    g_array_append_vals(all, tiles->data, tiles->len);
  }
  return all;
}

/* Cuts a tile at the slabs, and into equal parts of at most `depth` planes. */
static void add_parts(GArray *parts, Box tile, int axis, int slab, int depth) {
  for (Box part = tile; part.low[axis] < tile.high[axis]; part.low[axis] = part.high[axis]) {
    const size_t left = (size_t)(MIN(tile.high[axis], (part.low[axis] / slab + 1) * slab) - part.low[axis]);
    part.high[axis] = part.low[axis] + (int)divide_up(left, axis == 2 ? divide_up(left, (size_t)depth) : 1);
    g_array_append_val(parts, part);
  }
}

typedef struct {
  int axis, slab, depth;
} Order;

/* Neighbouring tiles run at about the same time, so that each finds its ring in the cache. */
static int by_place(const void *a, const void *b, void *context) {
  const Order *order = context;
  const int *one = ((const Box *)a)->low, *other = ((const Box *)b)->low;
  const int differences[] = {one[order->axis] / order->slab - other[order->axis] / order->slab,
                             one[2] / order->depth - other[2] / order->depth, one[1] - other[1], one[0] - other[0]};
  for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
    if (differences[i]) return differences[i];
  return 0;
}

GArray *sweep_tiles_find(const Voxels *voxels, TileLimits limits, int slab) {
  g_autoptr(GArray) whole = cover_block(voxels, limits);
  double planes = 0;
  for (guint i = 0; i < whole->len; i++) {
    Box *tile = &g_array_index(whole, Box, i);
    tile->high[0] = MIN(tile->high[0], voxels->block.size[0]);
    planes += tile->high[2] - tile->low[2];
  }
  Order order = {1 + voxels->block.halo[2], slab, (int)CLAMP(planes / limits.enough, LEAST_DEPTH, MOST_TILE_DEPTH)};
  GArray *tiles = g_array_new(false, false, sizeof(Box));
  for (guint i = 0; i < whole->len; i++) add_parts(tiles, g_array_index(whole, Box, i), order.axis, slab, order.depth);
  g_array_sort_with_data(tiles, by_place, &order);
  g_debug("%u tiles of %.0f planes in all, for %u bricks", tiles->len, planes, voxels->block.bricks.count);
  return tiles;
}
