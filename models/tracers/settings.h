/* What a case says about tracers, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"

extern const Model tracers_model;

typedef struct {
  Named is;
  double count, every, limit;
  Vec at, from, to;
  const char *on;
  double diameter, density;
  double write_every;
} TracerGroup;

typedef struct {
  GPtrArray *groups; /* TracerGroup */
} TracerSettings;

static inline const GPtrArray *tracer_groups(const Case *c) {
  const TracerSettings *settings = c->model_settings[model_row(&tracers_model)];
  return settings->groups;
}

static inline const TracerGroup *case_tracers(const Case *c, guint index) { return tracer_groups(c)->pdata[index]; }

/* The model's hooks for the case file. */
extern const ModelKeys tracers_model_keys[];
bool tracers_check(Case *c, Error *error);
const char *tracers_free_on_resuming(const Case *c);
