/* Resolved spheres and discs, in lattice units. Every rank has them all, and the fluid in its own block. */
#pragma once
#include "lattice/kernels.h"

typedef struct {
  double position[3], velocity[3], spin[3];
  double radius, density;
} Particle;

/* A particle's place, as the cells see it. */
typedef struct __attribute__((aligned(16))) {
  int32_t cell[3]; /* the nearest to its centre */
  float radius;    /* 0 once it has left the domain */
  float offset[3];
} ParticleLocation;

/* The fluid feels a particle up to so many cells from its surface: see models/particles/immersion.h. */
#define PARTICLE_REACH 1.2072F

/* A team of threads takes some of the cells in the box around a particle. */
enum { CHUNK_CELLS = 768 };
typedef struct {
  uint32_t particle, first;
} Chunk;

PORTABLE int particle_box_side(float radius) { return (int)(2 * (radius + PARTICLE_REACH)) + 1; }

/* Sums over the cells that a particle grips, in fixed point, with lever arms in radii. */
enum {
  COUPLED_MASS,
  COUPLED_INERTIA,
  COUPLED_CENTRE,
  COUPLED_SLIP = COUPLED_CENTRE + 3,
  COUPLED_TORQUE = COUPLED_SLIP + 3,
  COUPLED_SUMS = 11
};
#define COUPLED_UNIT 68719476736.0 /* 2^36 */

/* The nearest wall is looked for towards each of these, so that a particle can lie in a corner. */
enum { WALL_SECTORS = 6 };

typedef struct {
  LatticeView view;
  Particle *particles; /* the state between steps */
  Particle *moved;     /* within a step: at their new places, with their old velocities */
  ParticleLocation *locations;
  uint32_t count;
  int bins[3];                /* of the search for neighbours, none narrower than two particles can reach */
  uint32_t *keys, *order;     /* each particle's bin and number, sorted together */
  uint32_t *bin_start;        /* in `order` */
  uint32_t *neighbour_counts; /* their scan is the next */
  uint32_t *first_neighbour;
  uint32_t *neighbours;
  uint32_t neighbour_capacity;
  const Chunk *chunks;
  uint64_t *sums;  /* COUPLED_SUMS for each */
  uint64_t *walls; /* WALL_SECTORS for each: a packed gap and normal, or 0 */
  double gravity[3], viscosity;
  float weight_offset, retraction;
} ParticleArguments;

PORTABLE size_t particle_bins(const ParticleArguments *a) {
  return (size_t)a->bins[0] * (size_t)a->bins[1] * (size_t)a->bins[2];
}

PORTABLE bool particle_is_inside(const Block *block, const Particle *particle) {
  bool inside = true;
  UNROLLED(a, 3) inside &= particle->position[a] >= -0.5 && particle->position[a] <= block->domain[a] - 0.5;
  return inside;
}

/* In the order of a step. */
typedef struct {
  void (*move)(Stream, size_t particles, const ParticleArguments *);
  void (*find_bins)(Stream, size_t bins_and_one, const ParticleArguments *); /* once the keys are sorted */
  void (*count_neighbours)(Stream, size_t particles, const ParticleArguments *);
  void (*list_neighbours)(Stream, size_t particles, const ParticleArguments *); /* once the counts are scanned */
  void (*gather)(Stream, size_t chunks, const ParticleArguments *);
  void (*respond)(Stream, size_t particles, const ParticleArguments *);
  void (*push)(Stream, size_t chunks, const ParticleArguments *);
  /* Instead of the first and of the last three, at the start. */
  void (*place)(Stream, size_t particles, const ParticleArguments *);
  void (*fill)(Stream, size_t chunks, const ParticleArguments *);
} ParticleKernels;
