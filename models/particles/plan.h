/* The resolved particles of a case as they start, in lattice units. */
#pragma once
#include <glib.h>

#include "base/error.h"
#include "models/particles/kernels.h"

typedef struct Setup Setup;

typedef struct {
  GArray *list;    /* Particle */
  uint32_t *first; /* of each group, and one more */
  double largest;  /* radius */
} ParticleList;

/* Reads and checks them. Collective. Free the list either way. */
bool particle_list_create(Setup *setup, Error *error);
void particle_list_free(ParticleList *particles);
