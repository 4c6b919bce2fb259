/* Gradients need the velocities just beyond a block, where other ranks have them. Every function is collective. */
#pragma once
#include "solver/solver.h"

typedef struct {
  Skin skin;
  Communicator *exchange; /* NULL where none is needed */
  Columns velocities;
  size_t start[13];
  int64_t step;
} SkinExchange;

SkinExchange skin_create(Solver *solver);
/* Queues the exchange, once for a step. */
void skin_refresh(SkinExchange *skin, Solver *solver);
