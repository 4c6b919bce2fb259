/* Records which tiles of a block have cells to sweep, so that the sweep can skip solid and absent regions. */
#pragma once
#include "lattice/block.h"

/* A tile's size in cells: its length along x, and its side along y and z. */
enum { ACTIVE_TILE_LENGTH = 32, ACTIVE_TILE_SIDE = 4 };

/* Each tile has a word, x fastest. Bit k is set if the tile k places above it along z has a cell to sweep. */
typedef struct {
  const uint32_t *active; /* NULL if too few tiles are idle for the test to pay */
  int count[3];           /* of tiles along each axis */
} ActiveTiles;

/* Narrows a box of local cells, at most 64 deep, to the planes that may hold work. Returns false if none does. */
PORTABLE bool active_tiles_narrow(const ActiveTiles *tiles, Box *box) {
  if (!tiles->active) return true;
  const int lowest = box->low[2] / ACTIVE_TILE_SIDE;
  uint32_t active = 0;
  for (int y = box->low[1] / ACTIVE_TILE_SIDE; y * ACTIVE_TILE_SIDE < box->high[1] && y < tiles->count[1]; y++)
    for (int x = box->low[0] / ACTIVE_TILE_LENGTH; x * ACTIVE_TILE_LENGTH < box->high[0] && x < tiles->count[0]; x++)
      active |= tiles->active[(lowest * tiles->count[1] + y) * tiles->count[0] + x];
  int first = 0, last = (box->high[2] - 1) / ACTIVE_TILE_SIDE - lowest;
  while (last >= 0 && !(active >> last & 1)) last--;
  if (last < 0) return false;
  while (!(active >> first & 1)) first++;
  if (first) box->low[2] = (lowest + first) * ACTIVE_TILE_SIDE;
  if ((lowest + last + 1) * ACTIVE_TILE_SIDE < box->high[2]) box->high[2] = (lowest + last + 1) * ACTIVE_TILE_SIDE;
  return true;
}
