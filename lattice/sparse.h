/* Sparse storage holds only a block's fluid cells, numbered in order by a sparse index. It streams in place, much as
 * the esoteric pull of Lehmann (2022) does.
 *
 * An edge joins two neighbours, and has one place in each of two opposite columns. Each cell reads its incoming
 * population from the edge, and writes its outgoing one to the same address. The two columns then exchange names.
 *
 * The edges ahead of a cell, in the directions above the one at rest, have the cell's own sparse index as their place.
 * A table gives the places of the edges behind: the neighbour's sparse index, or a spare place after the last cell.
 * Where a plain wall cuts an edge, the cell uses the same address whatever its column is called, and so gets back what
 * it sent. */
#pragma once
#include "base/portable.h"

/* The bits of an entry in the table of edges. */
#define EDGE_PLACE 0x1fffffffU
#define EDGE_LISTED 0x20000000U /* the cell is listed, so the sweep does not write it */
#define EDGE_AHEAD_BOUNCES 0x40000000U
#define EDGE_BEHIND_BOUNCES 0x80000000U

enum { SPARSE_CHUNK = 512 };

/* The index of 32 consecutive cells of the block. */
typedef struct __attribute__((aligned(8))) {
  uint32_t fluid, before; /* a bit for each cell that is stored; the number of stored cells before these */
} SparseWord;

typedef struct {
  const SparseWord *words; /* NULL with any other storage */
  const uint32_t *edges;   /* a column for each direction below the one at rest */
  size_t edge_stride;
  const uint32_t *cells; /* the cell of each sparse index, if the sweep needs it for buoyancy */
  const uint32_t *order; /* the order in which a GPU takes the chunks, so that neighbours meet in its cache */
  uint32_t count;        /* of stored cells; also the index of every other cell, whose populations stay zero */
} SparseCells;

PORTABLE uint32_t sparse_index_of(const SparseCells *sparse, uint32_t cell) {
  const SparseWord word = sparse->words[cell / 32];
  return word.fluid >> cell % 32 & 1 ? word.before + (uint32_t)count_bits(word.fluid & ((1U << cell % 32) - 1))
                                     : sparse->count;
}

PORTABLE uint32_t sparse_edge(const SparseCells *sparse, uint32_t index, int directions, int direction) {
  return sparse
      ->edges[(size_t)(direction < directions / 2 ? direction : directions - 1 - direction) * sparse->edge_stride +
              index];
}

/* A population's place in its column. */
typedef struct {
  uint32_t place;
  int column;
} PopulationAddress;

PORTABLE bool edge_bounces(uint32_t edge, int directions, int arriving) {
  return arriving != directions / 2 && edge & (arriving < directions / 2 ? EDGE_AHEAD_BOUNCES : EDGE_BEHIND_BOUNCES);
}

/* Returns where a cell's incoming population is stored, before the collision. */
PORTABLE PopulationAddress incoming_address(const SparseCells *sparse, bool swapped, uint32_t index, int directions,
                                            int direction) {
  const uint32_t edge = direction == directions / 2 ? 0 : sparse_edge(sparse, index, directions, direction);
  const PopulationAddress address = {direction <= directions / 2 ? index : edge & EDGE_PLACE,
                                     swapped && edge_bounces(edge, directions, direction) ? directions - 1 - direction
                                                                                          : direction};
  return address;
}

/* Returns where the population is stored that left a cell in the last step. It replaced the opposite incoming one, and
 * its column has changed its name since. */
PORTABLE PopulationAddress outgoing_address(const SparseCells *sparse, bool swapped, uint32_t index, int directions,
                                            int direction) {
  PopulationAddress address = incoming_address(sparse, !swapped, index, directions, directions - 1 - direction);
  address.column = directions - 1 - address.column;
  return address;
}
