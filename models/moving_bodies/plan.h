/* What the host works out for each moving body before a run. A body lies within one grid, and takes that grid's steps.
 */
#pragma once
#include "models/moving_bodies/motion.h"
#include "setup/setup.h"

typedef struct {
  RigidBody rigid;
  BodySurface surface;
  SurfaceBins bins;
  Mesh mesh;
  GArray *samples; /* SurfacePoint */
  bool is_modelled;
} BodyPlan;

typedef struct {
  GArray *bodies; /* BodyPlan */
} MotionPlan;

static inline MotionPlan *motion_plan_of(const GridSetup *grid) {
  return grid->model_plans[model_row(&moving_bodies_model)];
}

/* The model's hooks. */
bool moving_bodies_plan(Setup *setup, Error *error);
void moving_bodies_free_plan(GridSetup *grid);
void moving_bodies_describe(const Setup *setup, GPtrArray *lines);
