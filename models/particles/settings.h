/* What a case says about resolved particles, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"

extern const Model particles_model;

typedef struct {
  Named is;
  double radius, density;
  Vec position, velocity;
  const char *file;
  double write_every;
} ParticleGroup;

typedef struct {
  GPtrArray *groups; /* ParticleGroup */
} ParticleSettings;

static inline const GPtrArray *particle_groups(const Case *c) {
  const ParticleSettings *settings = c->model_settings[model_row(&particles_model)];
  return settings->groups;
}

static inline const ParticleGroup *case_particles(const Case *c, guint index) {
  return particle_groups(c)->pdata[index];
}

/* The model's hooks for the case file. */
extern const ModelKeys particles_model_keys[];
bool particles_check(Case *c, Error *error);
const char *particles_free_on_resuming(const Case *c);
