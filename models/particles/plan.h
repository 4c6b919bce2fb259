/* The resolved particles of a case as they start, in the lattice units of the finest level. */
#pragma once
#include "models/particles/kernels.h"
#include "models/particles/settings.h"
#include "setup/setup.h"

typedef struct {
  GArray *list;    /* Particle */
  uint32_t *first; /* each group's first index in `list`, and one for the end */
  double largest;  /* the largest radius, in cells */
} ParticleList;

/* The last grid, which is of the finest level, has the list and moves the particles. */
static inline GridSetup *particles_grid(const Setup *setup) { return &setup->grids[setup->hierarchy.count - 1]; }

static inline ParticleList *particle_list_of(const GridSetup *grid) {
  return particles_grid(grid->whole)->model_plans[model_row(&particles_model)];
}

/* Sorts the particles into classes of size for one grid, and chooses each one's bins. Returns the number of classes,
 * and sets that of the bins. */
int particles_choose_sizes(const GridSetup *grid, SizeClass sizes[MAX_SIZES], uint32_t *bin_count);

/* The model's hooks. The plan reads and checks the particles. */
bool particles_plan(Setup *setup, Error *error);
void particles_free_plan(GridSetup *grid);
void particles_describe(const Setup *setup, GPtrArray *lines);
