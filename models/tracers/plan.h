/* Where and when tracers start, and how they move, on the host. */
#pragma once
#include "models/tracers/settings.h"
#include "models/tracers/walls.h"

typedef struct {
  GArray *seeds;        /* Tracer: this rank's share of one release */
  uint64_t per_release; /* on all ranks */
  size_t capacity;
  TracerArguments physics; /* without its pointers */
} TracerRelease;

typedef struct {
  TracerRelease *groups;
  int move_steps;
  TracerWalls walls;
  RemoteCells halo;  /* the cells around the block, with several ranks */
  GArray *halo_rows; /* uint32_t */
} TracerPlan;

static inline TracerPlan *tracer_plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&tracers_model)]; }

/* How many releases of a group there have been by a step, that step included. */
uint64_t tracer_releases_by(const GridSetup *setup, guint group, int64_t step);

/* The model's hooks. */
bool tracers_plan(Setup *setup, Error *error);
void tracers_free_plan(GridSetup *grid);
void tracers_describe(const Setup *setup, GPtrArray *lines);
