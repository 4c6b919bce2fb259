/* Where a block has work for its masked sweep, so that the sweep can pass over what is solid or absent. */
#pragma once
#include "lattice/block.h"

enum { BRICK_LENGTH = 32, BRICK_SIDE = 4 };

/* A word for each brick of cells, x fastest. Bit k is set if the sweep has a cell in the brick k above it along z. */
typedef struct {
  const uint32_t *busy; /* NULL where too few are idle to be worth a look */
  int count[3];
} Bricks;

/* Narrows a box of local cells, at most 64 deep, to the planes that may hold work. False if none does. */
PORTABLE bool bricks_narrow(const Bricks *bricks, Box *tile) {
  if (!bricks->busy) return true;
  const int lowest = tile->low[2] / BRICK_SIDE;
  uint32_t busy = 0;
  for (int y = tile->low[1] / BRICK_SIDE; y * BRICK_SIDE < tile->high[1] && y < bricks->count[1]; y++)
    for (int x = tile->low[0] / BRICK_LENGTH; x * BRICK_LENGTH < tile->high[0] && x < bricks->count[0]; x++)
      busy |= bricks->busy[(lowest * bricks->count[1] + y) * bricks->count[0] + x];
  int first = 0, last = (tile->high[2] - 1) / BRICK_SIDE - lowest;
  while (last >= 0 && !(busy >> last & 1)) last--;
  if (last < 0) return false;
  while (!(busy >> first & 1)) first++;
  if (first) tile->low[2] = (lowest + first) * BRICK_SIDE;
  if ((lowest + last + 1) * BRICK_SIDE < tile->high[2]) tile->high[2] = (lowest + last + 1) * BRICK_SIDE;
  return true;
}
