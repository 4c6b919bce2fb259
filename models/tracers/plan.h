/* Where and when tracers start, and how they move, on the host. */
#pragma once
#include "base/error.h"
#include "comm/remote_cells.h"
#include "models/tracers/walls.h"

#define MOST_SETTLING 0.5

typedef struct {
  GArray *seeds;        /* Tracer: this rank's share of one release */
  uint64_t per_release; /* on all ranks */
  size_t capacity;
  TracerArguments physics; /* without its pointers */
} TracerRelease;

typedef struct {
  TracerRelease *groups;
  int move_steps;
  double settling; /* of the fastest, in cells a step */
  TracerWalls walls;
  RemoteCells halo;  /* the cells around the block, with several ranks */
  GArray *halo_rows; /* uint32_t */
} TracerPlan;

/* Collective. Free the plan either way. */
bool tracer_plan(Setup *setup, Error *error);
void tracer_plan_free(TracerPlan *plan);
/* How many releases of a group there have been by a step, that step included. */
uint64_t tracer_releases_by(const Setup *setup, guint group, int64_t step);
