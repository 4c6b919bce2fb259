/* One rank's share of what the case imposes on the temperature and the species of a grid, on the host. */
#pragma once
#include "comm/remote_cells.h"
#include "models/heat/kernels.h"

typedef struct Setup Setup;

typedef struct {
  GArray *cells; /* uint32_t */
  uint32_t rate[MAX_ADVECTED];
} SourceCells;

typedef struct {
  Condition *conditions;
  uint32_t *sides_by_surface, *surface_start; /* without those of owner 0 or of ghosts */
  SourceCells *sources;
  /* With its parent: the coarse leaves along the interface, and the fine ghosts in them. */
  GArray *reflux_cells;
  RemoteCells flux_register;
  uint8_t *faces; /* of each ghost lent */
} AdvectionPlan;

/* For all the grids. Collective. */
bool advection_plan(Setup *setup, Error *error);
void advection_plan_free(Setup *grid);
