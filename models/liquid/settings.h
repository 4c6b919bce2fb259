/* What a case says about its liquid, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"

extern const Model liquid_model;

typedef struct {
  Expression where;
  double surface_tension, contact_angle, gas_pressure;
  bool traps_gas;
  double depth; /* the extent of the liquid at the start, along gravity or else where it is least */
  double fall;  /* from the top of the liquid, or of an inlet, to the floor */
} LiquidSettings;

static inline LiquidSettings *case_liquid(const Case *c) { return c->model_settings[model_row(&liquid_model)]; }
static inline bool case_has_liquid(const Case *c) { return node_given(c->root, "liquid"); }

/* Whether the cells are small enough for the surface tension to count. */
bool liquid_feels_tension(const Case *c);

/* The model's hooks for the case file. */
extern const ModelKeys liquid_keys[];
bool liquid_imply_flow(Case *c, Error *error);
bool liquid_check(Case *c, Error *error);
void liquid_limit_step(const Case *c, StepLimit *limit);
bool liquid_choose(Case *c, const Numerics *n, GPtrArray *reasons, GPtrArray *warnings, Error *error);
