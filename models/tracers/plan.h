/* Where and when tracers start, and how they move, on the host. */
#pragma once
#include "models/tracers/inlet_sides.h"
#include "models/tracers/settings.h"
#include "models/tracers/walls.h"

typedef struct {
  GArray *seeds;           /* Tracer: this rank's share of one release */
  GArray *inlet_sides;     /* InletSide: those of all ranks, if the group starts on a boundary */
  GArray *probes;          /* Tracer: set if the seeds follow the flow at each release; see inlet_sides_probes */
  uint64_t per_release;    /* the number of tracers in one release, over all ranks */
  size_t capacity;         /* the most tracers that a rank has room for */
  TracerArguments physics; /* only the numbers are set, and not the pointers */
} TracerRelease;

typedef struct {
  TracerRelease *groups;
  int move_steps; /* the flow's steps in one move */
  TracerWalls walls;
  RemoteCells halo;  /* the cells around the block; used only with several ranks */
  GArray *halo_rows; /* uint32_t: see TracerArguments.halo_rows */
} TracerPlan;

static inline TracerPlan *tracer_plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&tracers_model)]; }

/* Puts a tracer in the nearest fluid leaf around a point that has a clear line to it. The point is in the grid's
 * coordinates. Returns false unless this rank holds that cell. */
bool tracer_find_home(const GridSetup *grid, Vec point, Tracer *tracer);
/* Returns how many releases a group has had up to and including a step of the grid. */
uint64_t tracer_releases_by(const GridSetup *grid, guint group, int64_t step);

/* The model's hooks. */
bool tracers_plan(Setup *setup, Error *error);
void tracers_free_plan(GridSetup *grid);
void tracers_describe(const Setup *setup, GPtrArray *lines);
