/* The tracers on the device, as a model. They are moved every few steps. */
#pragma once
#include "solver/solver.h"

/* This rank's of one group, in no order. */
typedef struct {
  const Tracer *on_device;
  size_t count;
} TracerList;

TracerList tracers_of(const Solver *solver, guint group);

/* Those that one owner has taken, and the moves that they had made between them. */
typedef struct {
  uint64_t count, moves;
} Departures;

/* Of all ranks, for each owner. Returns how many are still there. Collective. */
uint64_t tracers_count(const Solver *solver, guint group, Departures *departures);
