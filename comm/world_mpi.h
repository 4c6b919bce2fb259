/* The inside of a World, for this folder alone. */
#pragma once
#include <mpi.h>

#include "comm/world.h"

struct World {
  MPI_Comm comm;
  int rank, size, node_rank, node_size;
  int node; /* the first rank on this machine */
  Transport transport;
};
