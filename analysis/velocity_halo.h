/* Fetches the velocities just beyond a block from other ranks, since gradients need them. Every function is
 * collective. */
#pragma once
#include "solver/solver.h"

typedef struct {
  VelocityHalo velocity_halo;
  Communicator *exchange; /* NULL where none is needed */
  Columns velocities;     /* on the device: the six faces that are sent, and then the six that are received */
  size_t start[13];       /* where each of those faces begins, and where the last ends */
  int64_t step;           /* the step of the last exchange */
} VelocityExchange;

VelocityExchange velocity_exchange_create(Lattice *lattice);
/* Queues the exchange, unless it has been done at this step already. */
void velocity_exchange_refresh(VelocityExchange *exchange, Lattice *lattice);
