/* A drop's rim reaches beyond the cells that a cluster has. So that the cluster's sum is the drop's whole volume, each
 * cell outside passes its share on to its fullest neighbour, until it lies in a cell of a cluster. */
#pragma once
#include "models/phase_results/kernels.h"
#include "solver/solver.h"

typedef struct {
  const PhaseKernels *kernels;
  void *amounts; /* on the device; NULL unless an output has clusters of the phase */
  Communicator *halo;
} Drops;

Drops drops_create(Lattice *lattice, const PhaseKernels *kernels);
/* See Lattice.gather_drops. */
const void *drops_gather(const Drops *drops, Lattice *lattice, double threshold);
