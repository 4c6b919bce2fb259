/* Sparse storage has a slot for each fluid cell of a block, in the order of the cells, and streams in place along edges
 * (much as the esoteric pull of Lehmann 2022).
 *
 * An edge joins two neighbours, and has a place in each of two opposite columns. Each cell takes what arrives from its
 * place and puts what leaves into the same one; then the two columns change names. A cell's edges ahead, those of the
 * directions above the one at rest, have its own slot's number. A table gives those behind: the neighbour's slot, or a
 * spare place past the slots. Where a plain wall cuts an edge, the cell keeps to one place whatever its column is
 * called, and so gets back what it sent. */
#pragma once
#include "base/portable.h"

/* An entry of the table. */
#define EDGE_PLACE 0x1fffffffU
#define EDGE_LISTED 0x20000000U /* the sweep leaves this cell to a list */
#define EDGE_AHEAD_BOUNCES 0x40000000U
#define EDGE_BEHIND_BOUNCES 0x80000000U

enum { SPARSE_CHUNK = 512 };

/* Of 32 cells of the block. */
typedef struct __attribute__((aligned(8))) {
  uint32_t fluid, before; /* a bit for each that has a slot; the slots of earlier cells */
} SparseWord;

typedef struct {
  const SparseWord *words; /* NULL with any other storage */
  const uint32_t *edges;   /* a column for each direction below the one at rest */
  size_t edge_stride;
  const uint32_t *cells; /* of each slot, if the sweep needs them */
  const uint32_t *order; /* in which a GPU takes the chunks, so that neighbours meet in its cache */
  uint32_t count;        /* also the slot of all other cells, which stays zero */
} SparseCells;

PORTABLE uint32_t sparse_index_of(const SparseCells *sparse, uint32_t cell) {
  const SparseWord word = sparse->words[cell / 32];
  return word.fluid >> cell % 32 & 1 ? word.before + (uint32_t)count_bits(word.fluid & ((1U << cell % 32) - 1))
                                     : sparse->count;
}

PORTABLE uint32_t sparse_edge(const SparseCells *sparse, uint32_t sparse_index, int directions, int direction) {
  return sparse
      ->edges[(size_t)(direction < directions / 2 ? direction : directions - 1 - direction) * sparse->edge_stride +
              sparse_index];
}

/* A population's place in its column. */
typedef struct {
  uint32_t place;
  int column;
} PopulationAddress;

PORTABLE bool edge_bounces(uint32_t edge, int directions, int arriving) {
  return arriving != directions / 2 && edge & (arriving < directions / 2 ? EDGE_AHEAD_BOUNCES : EDGE_BEHIND_BOUNCES);
}

/* Of what is about to collide in a cell. */
PORTABLE PopulationAddress incoming_address(const SparseCells *sparse, bool swapped, uint32_t sparse_index,
                                            int directions, int direction) {
  const uint32_t edge = direction == directions / 2 ? 0 : sparse_edge(sparse, sparse_index, directions, direction);
  const PopulationAddress address = {direction <= directions / 2 ? sparse_index : edge & EDGE_PLACE,
                                     swapped && edge_bounces(edge, directions, direction) ? directions - 1 - direction
                                                                                          : direction};
  return address;
}

/* Of what left it in the last step: where the opposite arrived before that step, in a column with the other name. */
PORTABLE PopulationAddress outgoing_address(const SparseCells *sparse, bool swapped, uint32_t sparse_index,
                                            int directions, int direction) {
  PopulationAddress address = incoming_address(sparse, !swapped, sparse_index, directions, directions - 1 - direction);
  address.column = directions - 1 - address.column;
  return address;
}
