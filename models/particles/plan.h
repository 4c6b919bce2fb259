/* The resolved particles of a case as they start, in the lattice units of the finest level. */
#pragma once
#include "models/particles/kernels.h"
#include "models/particles/settings.h"
#include "setup/setup.h"

/* Each grid has one. The first three members are set only on the last. */
typedef struct {
  GArray *list;    /* Particle: this rank's own */
  uint32_t *first; /* each group's first id, and one for the end */
  double largest;  /* the largest radius, in cells */
  SizeClass sizes[MAX_SIZES];
  int size_count;
  uint32_t bin_count;
  uint32_t capacity;     /* the most particles that this rank can hold */
  size_t chunk_capacity; /* and their most chunks */
} ParticlePlan;

/* The last grid, which is of the finest level, has the list and moves the particles. */
static inline GridSetup *particles_grid(const Setup *setup) { return &setup->grids[setup->hierarchy.count - 1]; }

static inline ParticlePlan *particle_plan_of(const GridSetup *grid) {
  return grid->model_plans[model_row(&particles_model)];
}

static inline ParticlePlan *particle_list_of(const GridSetup *grid) {
  return particle_plan_of(particles_grid(grid->whole));
}

static inline uint32_t particle_total(const GridSetup *grid) {
  return particle_list_of(grid)->first[particle_groups(grid->c)->len];
}

/* Returns the number of a particle's chunks on a grid, and sets the cells in each. */
size_t particle_chunks(const GridSetup *grid, const Particle *particle, uint32_t *cells);

/* The model's hooks. The plan reads and checks the particles. */
bool particles_plan(Setup *setup, Error *error);
void particles_free_plan(GridSetup *grid);
void particles_describe(const Setup *setup, GPtrArray *lines);
