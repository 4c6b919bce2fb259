/* The kernels of resolved spheres and discs, in lattice units. A rank couples the particles that it holds to
 * the fluid of its own block of each grid. They move with the steps of the finest level, and in its units. */
#pragma once
#include "lattice/kernels.h"

typedef struct {
  double position[3], velocity[3], spin[3];
  double radius, density; /* the density is relative to the fluid's */
  /* Checkpoints store the members above. */
  uint32_t id;    /* its place in the case, through all groups */
  int32_t lender; /* 0 on the rank that owns it, and in a copy 1 plus that rank; see sharing.h */
} Particle;

/* A particle's position as a cell and an offset from it, which stays accurate in fp32. */
typedef struct __attribute__((aligned(16))) {
  int32_t cell[3]; /* the cell nearest to the centre */
  float radius;    /* 0 once the particle has left the domain */
  float offset[3];
} ParticleLocation;

/* A particle acts on the fluid up to this many cells from its surface: see models/particles/immersion.h. */
#define PARTICLE_REACH 1.2072F

/* A chunk is the part of the box of cells around a particle that one team of threads takes. Among smaller particles a
 * cell must search for them, so chunks are short, or all other threads would wait for theirs. */
enum { CHUNK_CELLS = 768, SEARCHING_CHUNK_CELLS = 128 };
typedef struct {
  uint32_t particle, first, count;
} Chunk;

PORTABLE int particle_box_side(float radius) { return (int)(2 * (radius + PARTICLE_REACH)) + 1; }

/* The sums over the cells that are coupled to a particle. They are in fixed point, with lever arms in radii. */
enum {
  COUPLED_MASS,
  COUPLED_INERTIA,
  COUPLED_CENTRE,
  COUPLED_SLIP = COUPLED_CENTRE + 3,
  COUPLED_TORQUE = COUPLED_SLIP + 3,
  COUPLED_SUMS = 11
};
#define COUPLED_UNIT 68719476736.0 /* 2^36 */

/* The nearest wall is found separately towards each of x-, x+, ... z+, so that a particle can lie in a corner. */
enum { WALL_SECTORS = 6 };

/* Particles whose reach differs by less than a factor of 2 share bins, each at least as wide as two of them can reach.
 * A particle lists its neighbours of its own and the larger sizes. So a large one among many small ones has a short
 * list, and they add their contacts to its sums instead. */
enum { MAX_SIZES = 10 };
typedef struct {
  float largest; /* radius */
  int bins[3];
  uint32_t first_bin;
} SizeClass;

enum { FROM_SMALLER_FORCE, FROM_SMALLER_COUNT = 3, FROM_SMALLER_SUMS };

/* What the fluid of another grid adds to the particles' step. */
typedef struct {
  const Particle *moved;
  const uint64_t *sums, *walls;
  int coarser; /* by how many levels */
  bool is_new; /* its cells have not yet merged with the particles since they were gathered */
} OtherGrid;

typedef struct {
  LatticeView view;
  Particle *particles; /* the state between steps, which all grids share */
  double scale;        /* the finest level's spacing over this grid's */
  Particle *moved;     /* within a step, in this grid's units: at their new places, with their old velocities */
  ParticleLocation *locations;
  uint32_t count;
  SizeClass sizes[MAX_SIZES]; /* from the smallest */
  int size_count;
  uint32_t bin_count;
  uint32_t *keys, *order;     /* each particle's bin and number, sorted together */
  uint32_t *bin_start;        /* each bin's first index in `order` */
  uint32_t *neighbour_counts; /* for each particle */
  uint32_t *first_neighbour;  /* the prefix sums of those counts, which index `neighbours` */
  uint32_t *neighbours;
  uint32_t neighbour_capacity;
  const Chunk *chunks;
  uint64_t *sums;         /* COUPLED_SUMS for each particle */
  uint64_t *walls;        /* WALL_SECTORS for each particle: a packed gap and normal, or 0 */
  uint64_t *crowds;       /* for each particle, how many others are its neighbours */
  uint64_t *from_smaller; /* FROM_SMALLER_SUMS for each particle */
  OtherGrid other;
  double gravity[3], viscosity;
  float weight_offset, retraction; /* see immersion.h */
} ParticleArguments;

PORTABLE int size_class_of(const SizeClass *sizes, int count, float radius) {
  int size = 0;
  while (size + 1 < count && radius > sizes[size].largest) size++;
  return size;
}

PORTABLE bool particle_is_inside(const Block *block, const Particle *particle) {
  bool inside = true;
  UNROLLED(a, 3) inside &= particle->position[a] >= -0.5 && particle->position[a] <= block->domain[a] - 0.5;
  return inside;
}

/* The kernels, in the order in which a step runs them. */
typedef struct {
  void (*move)(Stream, size_t particles, const ParticleArguments *);
  void (*find_bins)(Stream, size_t bins_and_one, const ParticleArguments *); /* once the keys are sorted */
  void (*count_neighbours)(Stream, size_t particles, const ParticleArguments *);
  void (*list_neighbours)(Stream, size_t particles, const ParticleArguments *); /* once the counts are scanned */
  void (*gather)(Stream, size_t chunks, const ParticleArguments *);
  void (*add_other_grid)(Stream, size_t particles, const ParticleArguments *);
  void (*press_on_larger)(Stream, size_t particles, const ParticleArguments *);
  void (*respond)(Stream, size_t particles, const ParticleArguments *);
  void (*push)(Stream, size_t chunks, const ParticleArguments *);
  /* At the start of a run, `place` stands in for `move`, and `fill` for `gather`, `respond` and `push`. */
  void (*place)(Stream, size_t particles, const ParticleArguments *);
  void (*fill)(Stream, size_t chunks, const ParticleArguments *);
} ParticleKernels;
