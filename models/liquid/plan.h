/* What the host works out for the cells of a free surface: their roles, and their walls. */
#pragma once
#include "models/liquid/kernels.h"
#include "models/liquid/settings.h"
#include "setup/setup.h"

typedef struct {
  uint8_t *roles;       /* for each place of the block's columns */
  LinkWall *link_walls; /* for each link */
  CellWalls *walls;     /* for each cell that has links */
  bool has_modelled_walls;
} LiquidPlan;

static inline LiquidPlan *liquid_plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&liquid_model)]; }

bool liquid_plan(Setup *setup, Error *error);
void liquid_free_plan(GridSetup *grid);
