/* Boxes of cells, on the host. */
#pragma once
#include <glib.h>

#include "lattice/block.h"

static inline Box box_of_block(const Block *block) {
  Box box;
  for (int a = 0; a < 3; a++) {
    box.low[a] = block->first[a];
    box.high[a] = block->first[a] + block->size[a];
  }
  return box;
}

/* Returns the intersection. If the boxes do not meet, its `high` may be below its `low`. */
static inline Box box_overlap(Box box, Box other) {
  for (int a = 0; a < 3; a++) {
    box.low[a] = MAX(box.low[a], other.low[a]);
    box.high[a] = MIN(box.high[a], other.high[a]);
  }
  return box;
}

static inline double box_cells(Box box) {
  double cells = 1;
  for (int a = 0; a < 3; a++) cells *= MAX(box.high[a] - box.low[a], 0);
  return cells;
}

static inline bool box_holds(Box box, const int at[3]) {
  for (int a = 0; a < 3; a++)
    if (at[a] < box.low[a] || at[a] >= box.high[a]) return false;
  return true;
}

/* Returns the smallest box that holds both. Neither may be empty. */
static inline Box box_around(Box box, Box other) {
  for (int a = 0; a < 3; a++) {
    box.low[a] = MIN(box.low[a], other.low[a]);
    box.high[a] = MAX(box.high[a], other.high[a]);
  }
  return box;
}

static inline Box box_of_domain(const int cells[3]) { return (Box){{0, 0, 0}, {cells[0], cells[1], cells[2]}}; }

/* Returns a cell's index within a box, x fastest. */
static inline uint64_t box_place(Box box, const int at[3]) {
  uint64_t place = 0;
  for (int a = 2; a >= 0; a--) place = place * (uint64_t)(box.high[a] - box.low[a]) + (uint64_t)(at[a] - box.low[a]);
  return place;
}

/* Wraps global coordinates round the periodic faces. Returns false if the cell lies beyond any other face. */
static inline bool block_wrap(const Block *block, int at[3]) {
  for (int a = 0; a < 3; a++) {
    const int count = block->domain[a];
    if (at[a] >= 0 && at[a] < count) continue;
    if (!block->periodic[a]) return false;
    at[a] = (at[a] % count + count) % count;
  }
  return true;
}

static inline int common_divisor(int a, int b) { return b ? common_divisor(b, a % b) : a; }
