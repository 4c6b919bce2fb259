/* One rank's share of what the case imposes on the temperature and the species of a grid, on the host. */
#pragma once
#include "models/heat/settings.h"
#include "setup/setup.h"

typedef struct {
  GArray *cells; /* uint32_t */
  uint32_t rate[MAX_ADVECTED];
} SourceCells;

typedef struct {
  AdvectedSet advected; /* in this grid's units */
  Condition *conditions;
  uint32_t *sides_by_surface, *surface_start; /* without those of owner 0 or of ghosts */
  SourceCells *sources;
  /* With its parent: the coarse leaves along the interface, and the fine ghosts in them. */
  GArray *reflux_cells;
  RemoteCells flux_register;
  uint8_t *faces; /* of each ghost lent */
} AdvectionPlan;

static inline AdvectionPlan *heat_plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&heat_model)]; }

/* The model's hooks. */
bool heat_plan(Setup *setup, Error *error);
void heat_free_plan(GridSetup *grid);
