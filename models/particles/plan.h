/* The resolved particles of a case as they start, in lattice units. */
#pragma once
#include "models/particles/kernels.h"
#include "models/particles/settings.h"
#include "setup/setup.h"

typedef struct {
  GArray *list;    /* Particle */
  uint32_t *first; /* each group's first index in `list`, and one for the end */
  double largest;  /* the largest radius, in cells */
} ParticleList;

static inline ParticleList *particle_list_of(const GridSetup *grid) {
  return grid->model_plans[model_row(&particles_model)];
}

/* The model's hooks. The plan reads and checks the particles. */
bool particles_plan(Setup *setup, Error *error);
void particles_free_plan(GridSetup *grid);
void particles_describe(const Setup *setup, GPtrArray *lines);
