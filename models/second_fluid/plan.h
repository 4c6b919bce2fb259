/* What the host works out for two fluids: where the second starts, and how it meets each boundary. */
#pragma once
#include "models/second_fluid/parameters.h"
#include "setup/setup.h"

typedef struct {
  float *shares;       /* at the start, for each place of the block's columns */
  uint8_t *link_flows; /* these two are as in FluidArguments */
  float *wall_normals;
} FluidPlan;

static inline FluidPlan *fluid_plan_of(const GridSetup *grid) {
  return grid->model_plans[model_row(&second_fluid_model)];
}

bool second_fluid_plan(Setup *setup, Error *error);
void second_fluid_free_plan(GridSetup *grid);
