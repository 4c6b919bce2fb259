/* Walks along a row of a block, whether it has bricks or not. Host only; lattice/bricks.c has the code. */
#pragma once
#include "lattice/block.h"

/* Stored cells that follow one another both along x and in the columns. */
typedef struct {
  int x, count;
  uint32_t cell;
} Segment;

/* Moves on to the row's next segment before `end`. Start with `count` 0. Returns false after the last. */
bool block_next_segment(const Block *block, int y, int z, int end, Segment *segment);
#define FOR_EACH_SEGMENT(segment, block, low, high, y, z)                                                              \
  for (Segment(segment) = {low, 0, 0}; block_next_segment(block, y, z, high, &(segment));)
