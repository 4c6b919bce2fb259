/* A block is one rank's box of cells with a halo of one. A cell is named by its index in the block's columns. Those
 * hold either the whole box, row by row, or only the bricks that are needed. */
#pragma once
#include "base/portable.h"

/* The global cells from `low` up to, but not including, `high`. */
typedef struct {
  int low[3], high[3];
} Box;

/* A brick has 16 x 4 x 4 cells, or 16 x 4 in 2D, which lie together with x fastest. Bricks begin at x = 0, and at the
 * halo along y and z. All those of only absent cells, or of only solid ones, share one of the first few bricks. */
enum { BRICK_LENGTH = 16, BRICK_SIDE = 4, BRICK_PLANE = BRICK_LENGTH * BRICK_SIDE };
enum { ABSENT_BRICK, SHARED_BRICKS = 3 };

/* The bricks of a row along x from `low` on, and where they begin in Bricks.starts. The rest of the row is absent. */
typedef struct {
  uint32_t first;
  int low, count;
} BrickRow;

typedef struct {
  int at[3];
} BrickCorner;

typedef struct {
  const BrickRow *rows;       /* by z, and then by y */
  const uint32_t *starts;     /* the index of each brick's first cell */
  const BrickCorner *corners; /* the local coordinates of each stored brick's first cell */
  const uint32_t *around;     /* for each stored brick, the starts of the 27 around it, x fastest */
  int rows_along_y;
  uint32_t count, start_count; /* `count` is 0 if the columns hold the whole box */
} Bricks;

typedef struct {
  int domain[3]; /* cells in the whole domain, at this block's spacing */
  bool periodic[3];
  Box extent;   /* of the block's grid, which without refinement is the whole domain */
  int first[3]; /* the global coordinates of cell (0, 0, 0) */
  int size[3];
  int halo[3];        /* 1 or 0: there is none along z in 2D, nor along x if rows wrap onto themselves */
  uint32_t stride[3]; /* without bricks; x varies fastest */
  uint32_t origin;    /* without bricks, the index of cell (0, 0, 0) */
  size_t length;      /* of a column: cells, halo and padding */
  Bricks bricks;
} Block;

/* Cell indices are 32 bits wide; this leaves room for the halo. */
#define MAX_BLOCK_CELLS 4000000000.0

/* Lays out the whole box of a block whose size and halo are set. Rows start at multiples of `alignment` cells. */
static inline void block_lay_out(Block *block, int alignment) {
  const size_t row = round_up((size_t)block->size[0] + 2 * (size_t)block->halo[0], (size_t)alignment);
  const size_t plane = row * (size_t)(block->size[1] + 2 * block->halo[1]);
  const size_t lead = (size_t)block->halo[0] * (size_t)alignment;
  memset(&block->bricks, 0, sizeof block->bricks);
  block->stride[0] = 1;
  block->stride[1] = (uint32_t)row;
  block->stride[2] = (uint32_t)plane;
  block->origin = (uint32_t)(lead + row * (size_t)block->halo[1] + plane * (size_t)block->halo[2]);
  /* Sweeps run in whole vectors and thread blocks, past the last cell. */
  block->length = round_up(lead + plane * (size_t)(block->size[2] + 2 * block->halo[2]), 1024);
}

PORTABLE size_t block_cells(const Block *block) {
  return (size_t)block->size[0] * (size_t)block->size[1] * (size_t)block->size[2];
}

/* Takes x, from -1 to size[0], round the periodic row if the block has no halo along x. */
PORTABLE int block_wrap_x(const Block *block, int x) {
  if (block->halo[0]) return x;
  return x < 0 ? block->size[0] - 1 : x >= block->size[0] ? 0 : x;
}

PORTABLE bool block_has_bricks(const Block *block) { return block->bricks.count; }
/* A brick has 2 to the power of this many cells. */
PORTABLE int brick_bits(const Block *block) { return block->halo[2] ? 8 : 6; }
/* Returns the place along a row of the brick that holds x. The halo below x = 0 lies in brick 0. */
PORTABLE int brick_along_x(int x) { return (int)((unsigned)(x + BRICK_LENGTH) / BRICK_LENGTH); }
PORTABLE BrickRow brick_row(const Bricks *bricks, int y, int z) {
  return bricks->rows[(size_t)z * (size_t)bricks->rows_along_y + (size_t)y];
}

/* Returns the index of a brick's first cell. The coordinates count bricks. */
PORTABLE uint32_t brick_start(const Bricks *bricks, int x, int y, int z) {
  const BrickRow row = brick_row(bricks, y, z);
  return (unsigned)(x - row.low) < (unsigned)row.count ? bricks->starts[row.first + (uint32_t)(x - row.low)] : 0;
}

/* Whether a cell has a place of its own in the columns, so that it may be written. */
PORTABLE bool block_stores(const Block *block, uint32_t cell) {
  return !block_has_bricks(block) || cell >> brick_bits(block) >= SHARED_BRICKS;
}

/* Returns the index of a cell in the columns. Its local coordinates may run from -1 to size. */
PORTABLE uint32_t block_index(const Block *block, int x, int y, int z) {
  if (block_has_bricks(block)) {
    const unsigned row = (unsigned)(y + 1), plane = (unsigned)(z + block->halo[2]);
    return brick_start(&block->bricks, brick_along_x(x), (int)(row / BRICK_SIDE), (int)(plane / BRICK_SIDE)) +
           (unsigned)x % BRICK_LENGTH + row % BRICK_SIDE * BRICK_LENGTH + plane % BRICK_SIDE * BRICK_PLANE;
  }
  return block->origin + (uint32_t)block_wrap_x(block, x) + (uint32_t)y * block->stride[1] +
         (uint32_t)z * block->stride[2];
}

static inline uint32_t block_index_of_global(const Block *block, const int at[3]) {
  return block_index(block, at[0] - block->first[0], at[1] - block->first[1], at[2] - block->first[2]);
}

/* The inverse of block_index, for a cell that is not in the halo. */
PORTABLE void block_coordinates(const Block *block, uint32_t cell, int at[3]) {
  if (block_has_bricks(block)) {
    const BrickCorner corner = block->bricks.corners[cell >> brick_bits(block)];
    at[0] = corner.at[0] + (int)(cell % BRICK_LENGTH);
    at[1] = corner.at[1] + (int)(cell / BRICK_LENGTH % BRICK_SIDE);
    at[2] = corner.at[2] + (int)(block->halo[2] ? cell / BRICK_PLANE % BRICK_SIDE : 0);
    return;
  }
  const uint32_t offset = cell - block->origin, in_plane = offset % block->stride[2];
  at[0] = (int)(in_plane % block->stride[1]);
  at[1] = (int)(in_plane / block->stride[1]);
  at[2] = (int)(offset / block->stride[2]);
}

/* Whether an index names a cell of the block itself, and not halo or padding. */
PORTABLE bool block_holds(const Block *block, uint32_t cell) {
  int at[3];
  block_coordinates(block, cell, at);
  bool inside = cell >= block->origin;
  UNROLLED(a, 3) inside &= at[a] >= 0 && at[a] < block->size[a];
  return inside;
}

/* The way from a cell to the 26 around it. With bricks, a sum of `own` and steps holds the place within a brick in its
 * low byte, and above that the place of the brick in `bricks`. */
typedef struct {
  uint32_t own, step[3][2];
  const uint32_t *bricks;
} Neighbours;

/* The cell must be stored, and not in the halo. */
PORTABLE Neighbours block_neighbours(const Block *block, uint32_t cell) {
  Neighbours n;
  if (block_has_bricks(block)) {
    const uint32_t stride[3] = {1, BRICK_LENGTH, BRICK_PLANE}, size[3] = {BRICK_LENGTH, BRICK_SIDE, BRICK_SIDE},
                   next_brick[3] = {1 << 8, 3 << 8, 9 << 8};
    n.own = (13 << 8) + (cell & ((1U << brick_bits(block)) - 1));
    n.bricks = block->bricks.around + (size_t)27 * (cell >> brick_bits(block));
    UNROLLED(a, 3) {
      const uint32_t at = n.own / stride[a] % size[a], hop = next_brick[a] - (size[a] - 1) * stride[a];
      n.step[a][0] = 0 - (at == 0 ? hop : stride[a]);
      n.step[a][1] = at == size[a] - 1 ? hop : stride[a];
    }
    return n;
  }
  const int x = block->halo[0] ? 0 : (int)((cell - block->origin) % block->stride[1]);
  n.own = cell;
  n.bricks = NULL;
  UNROLLED(a, 3) {
    n.step[a][0] = a ? 0 - block->stride[a] : (uint32_t)(block_wrap_x(block, x - 1) - x);
    n.step[a][1] = a ? block->stride[a] : (uint32_t)(block_wrap_x(block, x + 1) - x);
  }
  return n;
}

/* Returns the index of the cell at an offset of -1, 0 or 1 along each axis. */
PORTABLE uint32_t neighbour_at(const Neighbours *n, int x, int y, int z) {
  const int offset[3] = {x, y, z};
  uint32_t sum = n->own;
  UNROLLED(a, 3) sum += offset[a] > 0 ? n->step[a][1] : offset[a] < 0 ? n->step[a][0] : 0;
  return n->bricks ? n->bricks[sum >> 8] + (sum & 0xffU) : sum;
}

/* The faces are in the order x-, x+, ... z+. */
PORTABLE uint32_t neighbour_across(const Neighbours *n, int face) {
  const int side = face % 2 ? 1 : -1;
  return neighbour_at(n, face / 2 == 0 ? side : 0, face / 2 == 1 ? side : 0, face / 2 == 2 ? side : 0);
}

/* Returns a local cell's index in the whole domain, x fastest. It does not depend on the ranks. */
PORTABLE uint64_t block_global_index(const Block *block, int x, int y, int z) {
  const uint64_t row = (uint64_t)(block->first[2] + z) * (uint64_t)block->domain[1] + (uint64_t)(block->first[1] + y);
  return row * (uint64_t)block->domain[0] + (uint64_t)(block->first[0] + x);
}

/* Converts a local coordinate to a global one, round periodic faces. Returns -1 beyond any other face. */
PORTABLE int block_global_coordinate(const Block *block, int axis, int local) {
  const int global = block->first[axis] + local, count = block->domain[axis];
  if (global >= 0 && global < count) return global;
  return block->periodic[axis] ? (global + count) % count : -1;
}

/* Finds the local coordinates of a global cell, which may lie beyond a periodic face. Returns false if the block does
 * not hold the cell. */
PORTABLE bool block_locate(const Block *block, const int global[3], int at[3]) {
  bool inside = true;
  UNROLLED(a, 3) {
    const int count = block->periodic[a] ? block->domain[a] : 0;
    at[a] = global[a] + (global[a] < 0 ? count : global[a] >= count ? -count : 0) - block->first[a];
    inside &= at[a] >= 0 && at[a] < block->size[a];
  }
  return inside;
}

/* Wraps local coordinates along each periodic axis that the block spans. Returns whether they then lie in it. */
PORTABLE bool block_wrap_own(const Block *block, int at[3]) {
  bool inside = true;
  UNROLLED(a, 3) {
    if (block->periodic[a] && block->size[a] == block->domain[a])
      at[a] += at[a] < 0 ? block->size[a] : at[a] >= block->size[a] ? -block->size[a] : 0;
    inside &= at[a] >= 0 && at[a] < block->size[a];
  }
  return inside;
}

/* Whether the grid continues beyond a side (-1 or 1) of the block. Another rank holds the cells there, or none does if
 * they are all solid. */
PORTABLE bool block_borders_rank(const Block *block, int axis, int side) {
  const int beyond = block_global_coordinate(block, axis, side < 0 ? -1 : block->size[axis]);
  return block->size[axis] < block->domain[axis] && beyond >= block->extent.low[axis] &&
         beyond < block->extent.high[axis];
}

/* The mask has a byte for each cell: its dynamics, and these flags. */
enum {
  MASK_DYNAMICS = 0x0f,    /* DYNAMICS_SOLID, DYNAMICS_BULK, or a layer of a sponge */
  MASK_COPY = 0x10,        /* a halo or ghost cell: another rank or level has the original */
  MASK_SKIP = 0x20,        /* the masked sweep skips the cell, which is solid, in the halo or listed */
  MASK_LINKED = 0x40,      /* a boundary cuts at least one of its links */
  MASK_SHEET = 0x80,       /* a wall thinner than a cell runs through it */
  MASK_ABSENT = MASK_SHEET /* on a solid cell: it is not a wall, but belongs to another level */
};
enum { SPONGE_LAYERS = 13 };
enum { DYNAMICS_SOLID, DYNAMICS_BULK, DYNAMICS_SPONGE, DYNAMICS_COUNT = DYNAMICS_SPONGE + SPONGE_LAYERS };
enum { MASK_OF_SOLID = DYNAMICS_SOLID | MASK_SKIP, MASK_OF_ABSENT = MASK_OF_SOLID | MASK_COPY | MASK_ABSENT };

PORTABLE bool mask_is_fluid(uint8_t mask) { return (mask & MASK_DYNAMICS) != DYNAMICS_SOLID; }
PORTABLE bool mask_is_copy(uint8_t mask) { return mask & MASK_COPY; }
PORTABLE bool mask_is_own_fluid(uint8_t mask) { return mask_is_fluid(mask) && !mask_is_copy(mask); }
PORTABLE bool mask_is_wall(uint8_t mask) { return !mask_is_fluid(mask) && !(mask & MASK_ABSENT); }

/* The cells that a kernel visits: a strided box in local coordinates, or a list of cells from that box. A cell's place
 * is its index in the box, x fastest. */
typedef struct {
  int start[3], step[3], count[3];
  const uint32_t *list; /* places in the box; if NULL, the places from `offset` on */
  uint32_t offset;
} CellSet;

PORTABLE size_t cell_set_size(const CellSet *set) {
  return (size_t)set->count[0] * (size_t)set->count[1] * (size_t)set->count[2];
}

static inline CellSet cell_set_of_block(const Block *block) {
  const CellSet set = {{0, 0, 0}, {1, 1, 1}, {block->size[0], block->size[1], block->size[2]}, NULL, 0};
  return set;
}

PORTABLE uint32_t cell_set_place(const CellSet *set, size_t item) {
  return set->list ? set->list[item] : set->offset + (uint32_t)item;
}

PORTABLE void cell_set_coordinates(const CellSet *set, uint32_t place, int at[3]) {
  const uint32_t row = place / (uint32_t)set->count[0], plane = row / (uint32_t)set->count[1];
  at[0] = set->start[0] + set->step[0] * (int)(place - row * (uint32_t)set->count[0]);
  at[1] = set->start[1] + set->step[1] * (int)(row - plane * (uint32_t)set->count[1]);
  at[2] = set->start[2] + set->step[2] * (int)plane;
}
