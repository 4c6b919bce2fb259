/* Where a block has work for its masked sweep, so that the sweep can pass over what is solid or absent. */
#pragma once
#include "lattice/block.h"

enum { ACTIVE_TILE_LENGTH = 32, ACTIVE_TILE_SIDE = 4 };

/* A word for each brick of cells, x fastest. Bit k is set if the sweep has a cell in the brick k above it along z. */
typedef struct {
  const uint32_t *active; /* NULL where too few are idle to be worth a look */
  int count[3];
} ActiveTiles;

/* Narrows a box of local cells, at most 64 deep, to the planes that may hold work. False if none does. */
PORTABLE bool active_tiles_narrow(const ActiveTiles *active_tiles, Box *tile) {
  if (!active_tiles->active) return true;
  const int lowest = tile->low[2] / ACTIVE_TILE_SIDE;
  uint32_t active = 0;
  for (int y = tile->low[1] / ACTIVE_TILE_SIDE; y * ACTIVE_TILE_SIDE < tile->high[1] && y < active_tiles->count[1]; y++)
    for (int x = tile->low[0] / ACTIVE_TILE_LENGTH;
         x * ACTIVE_TILE_LENGTH < tile->high[0] && x < active_tiles->count[0]; x++)
      active |= active_tiles->active[(lowest * active_tiles->count[1] + y) * active_tiles->count[0] + x];
  int first = 0, last = (tile->high[2] - 1) / ACTIVE_TILE_SIDE - lowest;
  while (last >= 0 && !(active >> last & 1)) last--;
  if (last < 0) return false;
  while (!(active >> first & 1)) first++;
  if (first) tile->low[2] = (lowest + first) * ACTIVE_TILE_SIDE;
  if ((lowest + last + 1) * ACTIVE_TILE_SIDE < tile->high[2]) tile->high[2] = (lowest + last + 1) * ACTIVE_TILE_SIDE;
  return true;
}
