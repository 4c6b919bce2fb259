/* Surveys an inlet: its cells, its mean flow, and how far each cell is from its rim. */
#pragma once
#include "setup/setup.h"

/* The way from the nearest point of a rim to a cell, within the inlet. */
typedef struct {
  double distance; /* in m; infinite if there is no rim */
  Vec direction;
} RimGap;

typedef struct {
  const ListedCell *listed;
  Vec point;   /* the middle of its links, in m */
  Vec normal;  /* out of the domain */
  RimGap rim;  /* from the whole rim */
  RimGap side; /* from the part of it that runs upwards, on the domain's faces */
} InletCell;

typedef struct {
  int surface;
  GArray **cells; /* InletCell, for each grid */
  int grids;
  double time;     /* at which the inflow is greatest, in s */
  Vec velocity;    /* its mean at that time, in lattice units */
  double inflow;   /* the part of that along the inward normals */
  double spacing;  /* of its coarsest cells, in m */
  double inradius; /* the greatest distance of a cell from the rim, in m */
} Inlet;

/* Collective. */
Inlet inlet_survey(const Setup *setup, int surface);
void inlet_free(Inlet *inlet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inlet, inlet_free)

/* Returns the row of the grid's table of changing values at a time in s. The caller frees it. */
double *inlet_table_row(const GridSetup *grid, double time);
