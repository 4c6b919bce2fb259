/* Spreads tracers over a boundary, so that each stands for an equal share of its inflow. */
#pragma once
#include "models/tracers/kernels.h"
#include "setup/setup.h"

/* A side of the boundary that tracers start on. */
typedef struct {
  uint64_t key; /* the global cell, then the face */
  double inflow;
  int grid;
  uint8_t walls; /* a bit for each face of its cell that a wall closes */
  bool is_open;  /* it holds a pressure, so only the running flow tells its inflow */
} InletSide;

/* Returns the sides of the named boundary from all ranks, sorted by grid and key. Collective. */
GArray *inlet_sides_find(const Setup *setup, const char *name);
/* Returns a tracer at the centre of each side's cell in this rank's block, with the side's index as its id. Returns
 * NULL unless all sides are open and on this grid. */
GArray *inlet_sides_probes(const GridSetup *grid, const GArray *inlet_sides);
/* Sets each side's inflow from the fluid's velocity at the probes of all ranks. Collective. */
void inlet_sides_measure(const GridSetup *grid, GArray *inlet_sides, const Tracer *probes, size_t count);
/* Appends this rank's share of `count` tracers to `seeds`. They are spread by area if there is no inflow. */
void inlet_sides_seed(const GridSetup *grid, const GArray *all, double count, GArray *seeds);
