/* Shares the particles among the ranks. The rank whose block is nearest to a particle owns it, and finds its motion.
 * Other ranks hold copies of it while it may reach their cells or their particles. A rank holds its particles in the
 * order of their ids, so sums over neighbours have the same bits on any ranks. */
#pragma once
#include "models/particles/kernels.h"
#include "setup/setup.h"

/* The particles are shared anew after this many steps of the finest level, or after each step of level 0. */
enum { SHARING_STEPS = 16 };

/* Places among the held particles, grouped by the other rank. */
typedef struct {
  uint32_t *places;
  int *counts;
} Routes;

typedef struct {
  GArray *held;    /* Particle, as they were when last shared */
  Routes borrowed; /* the copies, by their owners */
  Routes lent;     /* its own particles, by the ranks that have copies */
} Sharing;

int particle_owner(const Setup *setup, const Particle *particle);
/* Returns how many particles with radii in this range a rank may have to hold. */
double particles_most_held(const Setup *setup, double smallest, double largest);

/* Sends each of a rank's own particles to all ranks that must hold it. `largest` is the largest radius of all. The
 * functions from here on are collective. */
void sharing_renew(Sharing *sharing, const Setup *setup, const GArray *own, double largest);
void sharing_free(Sharing *sharing);

/* Gives each copy its owner's entry. `values` has an entry of `bytes` for each held particle. */
void sharing_copy(const Sharing *sharing, const World *world, void *values, size_t bytes);
/* Combines the words of all a particle's holders, by their sum or else their maximum, and gives all the result. */
void sharing_combine(const Sharing *sharing, const World *world, uint64_t *values, size_t words, bool adds);

void particles_sort_by_id(GArray *particles);
/* Returns the place of the first particle whose id is at least `id`. */
uint32_t particles_first_from(const GArray *sorted, uint32_t id);
