/* The resolved particles on the device. Every rank moves all of them identically. The ranks exchange only the sums over
 * their cells, which are integers. */
#pragma once
#include "models/particles/plan.h"
#include "solver/solver.h"

typedef struct {
  ParticleArguments arguments;
  size_t chunks;
  void *utility_scratch; /* not the device's shared scratch, since a recorded graph may hold its address */
  Particle *on_host;
  uint64_t *shared_sums; /* on the host; NULL on one rank */
} Particles;

static inline Particles *particles_of(const Lattice *lattice) {
  return lattice->model_states[model_row(&particles_model)];
}

/* Returns a copy of all particles on the host, which is valid until the next call. Pass the lattice of level 0. */
const Particle *particles_fetch(Lattice *lattice);

/* The model's hooks. */
void particles_create(Lattice *lattice);
void particles_start(Lattice *lattice, bool resumed, Error *error);
void particles_step(Lattice *lattice);
void particles_serialise(Lattice *lattice, Archive *archive);
uint64_t particles_hash(Lattice *lattice);
