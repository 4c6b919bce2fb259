/* Measures the load that a uniform pressure puts on each surface. On one level, a closed body's links form a closed
 * surface, so that load is zero. The links of two levels do not quite meet, even with their gaps. What is left is found
 * by comparison with the links that level 0 alone would have. */
#pragma once
#include "setup/setup.h"

/* Sets setup->pressure_loads, and warns of modelled bodies that lie on several levels. Collective. */
bool pressure_loads_measure(Setup *setup, Error *error);

/* Moments are summed about this point of a grid's lattice, with their arms scaled to below 1. */
Vec moment_centre(const GridSetup *grid);
double moment_arm_scale(const GridSetup *grid);
/* Returns the area of a cell's face on this grid, in faces of level 0. */
static inline double link_area_share(const GridSetup *grid) {
  return ldexp(numerics_cell_share(&grid->numerics), grid->numerics.level);
}
/* Adds the force and the moment in one grid's totals, times `share`, to a load in the units of level 0. */
void load_add_totals(Load *load, const GridSetup *grid, const Totals *totals, double share);

/* Returns load + factor * more. */
static inline Load load_along(Load load, Load more, double factor) {
  return (Load){vec_along(load.force, more.force, factor), vec_along(load.moment, more.moment, factor)};
}
