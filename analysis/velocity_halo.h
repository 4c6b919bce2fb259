/* Gradients need the velocities just beyond a block, where other ranks have them. Every function is collective. */
#pragma once
#include "solver/solver.h"

typedef struct {
  VelocityHalo velocity_halo;
  Communicator *exchange; /* NULL where none is needed */
  Columns velocities;
  size_t start[13];
  int64_t step;
} VelocityExchange;

VelocityExchange velocity_exchange_create(Lattice *lattice);
/* Queues the exchange, once for a step. */
void velocity_exchange_refresh(VelocityExchange *velocity_halo, Lattice *lattice);
