/* The group `second_fluid` of a case, and what it refuses. */
#pragma once
#include "case/model.h"

extern const Model second_fluid_model;

typedef struct {
  bool brings_second;
} BoundaryFluid;

typedef struct {
  int material; /* Material; valid only if the case gives it */
  double temperature, density, kinematic_viscosity, dynamic_viscosity;
  Expression where;
  double surface_tension, contact_angle;
  GPtrArray *of_boundaries; /* BoundaryFluid */
} SecondFluid;

static inline SecondFluid *case_second_fluid(const Case *c) {
  return c->model_settings[model_row(&second_fluid_model)];
}
static inline bool case_has_second_fluid(const Case *c) { return node_given(c->root, "second_fluid"); }

extern const ModelKeys second_fluid_keys[];
bool second_fluid_check(Case *c, Error *error);
