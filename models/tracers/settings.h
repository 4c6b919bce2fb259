/* What a case says about tracers, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"

extern const Model tracers_model;

typedef struct {
  Named is;
  double count, start, every, limit;
  Vec at, from, to;
  const char *on;
  double diameter, density;
  bool brownian;
  double write_every;
} TracerGroup;

typedef struct {
  GPtrArray *groups; /* TracerGroup */
  double mean_free_path;
} TracerSettings;

static inline const TracerSettings *tracer_settings(const Case *c) {
  return c->model_settings[model_row(&tracers_model)];
}
static inline const GPtrArray *tracer_groups(const Case *c) { return tracer_settings(c)->groups; }

static inline const TracerGroup *case_tracers(const Case *c, guint index) { return tracer_groups(c)->pdata[index]; }

/* The model's hooks for the case file. */
extern const ModelKeys tracers_model_keys[];
bool tracers_check(Case *c, Error *error);
bool tracers_choose(Case *c, const Numerics *n, GPtrArray *reasons, GPtrArray *warnings, Error *error);
const char *tracers_free_on_resuming(const Case *c);
