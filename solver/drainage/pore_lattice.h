/* A rank's share of a pore space on its device: a range of the pores, their neighbours, and the flow's populations. */
#pragma once
#include "comm/communicator.h"
#include "solver/drainage/pore_space.h"

typedef struct {
  const World *world;
  Device *device;
  const DrainageKernels *kernels;
  size_t first, count; /* its own pores */
  GArray *halo;        /* uint32_t: the other ranks' pores that it reads, in rising order */
  Plan plan;
  Communicator *communicators[PORE_DIRECTIONS + 1]; /* by the number of columns */
  DrainageArguments a;
} PoreLattice;

/* The fluid is at rest, and `viscosity` is in lattice units. A lack of memory shows in pore_lattice_finish. All the
 * functions are collective. */
PoreLattice pore_lattice_create(const PoreSpace *space, const World *world, const Hardware *hardware, double viscosity);
void pore_lattice_free(PoreLattice *lattice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PoreLattice, pore_lattice_free)

/* Returns so many columns of zeros, and prepares their exchange. */
float *pore_lattice_allocate(PoreLattice *lattice, int columns);
/* Fills the halo of such columns. */
void pore_lattice_exchange(const PoreLattice *lattice, float *values, int columns);
/* Queues a kernel that collides the populations, and makes its results the next step's input. */
void pore_lattice_step(PoreLattice *lattice, DrainageKernel kernel);
/* Waits for the device. Returns false if anything has failed on any rank. */
bool pore_lattice_finish(const PoreLattice *lattice, Error *error);
