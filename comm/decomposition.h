/* The domain cut into a grid of blocks, one for each rank. */
#pragma once
#include "lattice/block.h"

typedef struct {
  int cells[3];
  bool periodic[3];
  int parts[3];
} Decomposition;

/* Sets `parts` so that the least has to be exchanged. False if the ranks cannot each get two layers of cells. */
bool decomposition_choose(Decomposition *decomposition, int ranks);

/* A rank's block, without its halo and layout. */
Block decomposition_block(const Decomposition *decomposition, int rank);

/* The rank that lies `toward` (-1, 0 or 1 on each axis) from another, or -1 beyond the domain. */
int decomposition_neighbour(const Decomposition *decomposition, int rank, const int toward[3]);
