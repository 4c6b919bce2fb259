/* The cells of each zone in one rank's block of a grid, on the host. */
#pragma once
#include "models/zones/kernels.h"
#include "models/zones/settings.h"
#include "setup/setup.h"

typedef struct {
  GArray *cells; /* ZoneCell */
  Vec axes[3];   /* the first is the normal of a screen, or the direction of a fan */
  Vec lengths;   /* along the axes and within the domain, in m */
  double size;   /* the volume of a porous zone's fluid, or the area of a flat one, on all grids and in SI units */
} ZonePlan;

typedef struct {
  ZonePlan *of;
} ZonesPlan;

static inline ZonePlan *zone_plans(const GridSetup *grid) {
  return ((ZonesPlan *)grid->model_plans[model_row(&zones_model)])->of;
}

/* Returns what a weight of 1 stands for in SI units: a volume, or an area. */
static inline double zone_weight_unit(const Zone *zone, const Units *units) {
  return units_volume(units) / (zone->kind == ZONE_POROUS ? 1 : units->spacing);
}

/* The model's hooks. */
bool zones_plan(Setup *setup, Error *error);
void zones_free_plan(GridSetup *grid);
void zones_describe(const Setup *setup, GPtrArray *lines);
