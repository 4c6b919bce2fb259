/* The tracers on the device. Each rank holds those in its own cells, and moves them every few steps. */
#pragma once
#include "models/tracers/plan.h"
#include "solver/solver.h"

/* The number of tracers that have left by one surface, and the sum of their ages in moves. Checkpoints store it. */
typedef struct {
  uint64_t count, moves;
} Departures;

/* This rank's tracers of one group, in no order. */
typedef struct {
  Tracer *tracers;
  const Tracer *seeds; /* this rank's share of one release, on the device */
  Tracer *probes;      /* TracerRelease.probes, on the device */
  size_t count, capacity;
  uint64_t releases;      /* made so far */
  Departures *departures; /* from this rank, for each surface */
} GroupState;

typedef struct {
  GroupState *groups;
  WallBins walls;
  RemoteBuffer halo;
  const uint32_t *halo_rows;
} Tracers;

static inline Tracers *tracers_of(const Lattice *lattice) { return lattice->model_states[model_row(&tracers_model)]; }

/* Adds a grid's departures of a group to those of each surface. Returns how many of its tracers remain. Collective. */
uint64_t tracers_count(const Lattice *lattice, guint group, Departures *departures);

/* The model's hooks. */
void tracers_create(Lattice *lattice);
void tracers_free(Lattice *lattice);
void tracers_start(Lattice *lattice, bool resumed, Error *error);
void tracers_step(Lattice *lattice);
void tracers_serialise(Lattice *lattice, Archive *archive);
uint64_t tracers_hash(Lattice *lattice);
