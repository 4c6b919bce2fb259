/* The resolved particles that a rank holds, on the device. The ranks exchange the sums over their cells, which are
 * integers, and then the particles' new motion. */
#pragma once
#include "models/particles/plan.h"
#include "models/particles/sharing.h"
#include "solver/solver.h"

typedef struct {
  ParticleArguments arguments;
  size_t chunks;
  void *utility_scratch; /* not the device's shared scratch, since a recorded graph may hold its address */
  uint64_t *shared_sums; /* on the host; NULL on one rank */
  /* Only level 0 has the rest. */
  Particle *on_host;
  Sharing sharing;
  GArray *gone; /* Particle: this rank's own that have left the domain and the device */
} Particles;

static inline Particles *particles_of(const Lattice *lattice) {
  return lattice->model_states[model_row(&particles_model)];
}

/* Returns the particles that this rank owns, in the order of their ids. The caller frees the array. */
GArray *particles_fetch_own(Solver *solver);

/* The model's hooks. */
void particles_create(Lattice *lattice);
void particles_free(Lattice *lattice);
void particles_start(Lattice *lattice, bool resumed, Error *error);
void particles_step(Lattice *lattice);
void particles_share_anew(Lattice *lattice);
void particles_serialise(Lattice *lattice, Archive *archive);
uint64_t particles_hash(Lattice *lattice);
