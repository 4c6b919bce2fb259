/* The key `turbulence` of an inflow. */
#pragma once
#include "case/model.h"

typedef struct {
  double intensity, length;
} InflowTurbulence;

typedef struct {
  GPtrArray *of_boundaries; /* InflowTurbulence */
} InflowSettings;

extern const Model inflow_turbulence_model;
extern const ModelKeys inflow_turbulence_keys[];

static inline const InflowTurbulence *boundary_turbulence(const Case *c, guint index) {
  return ((const InflowSettings *)c->model_settings[model_row(&inflow_turbulence_model)])->of_boundaries->pdata[index];
}

/* Returns whether the atmosphere's wind enters by this boundary, with its gusts. */
static inline bool boundary_brings_wind(const Case *c, guint index) {
  const Boundary *b = case_boundary(c, index);
  return c->atmosphere && b->type == BOUNDARY_VELOCITY && b->is.node->is_comment &&
         g_str_has_suffix(b->is.name, "inlet");
}

static inline bool boundary_is_turbulent(const Case *c, guint index) {
  return boundary_brings_wind(c, index) || boundary_turbulence(c, index)->intensity > 0;
}

bool inflow_turbulence_check(Case *c, Error *error);
