/* On one level a closed body's links form a closed surface, and feel nothing from a uniform pressure. Those of two
 * levels do not quite meet. Their surplus is found against the links that level 0 alone would have. */
#pragma once
#include "setup/setup.h"

/* Sets the exposures, and warns of bodies that lie on several levels. Collective. */
bool pressure_loads_measure(Setup *setup, Error *error);

/* Moments are summed about this point of a grid's lattice, with their arms scaled to below 1. */
Vec moment_centre(const GridSetup *grid);
double moment_arm_scale(const GridSetup *grid);
/* A link's area, in those of level 0. */
static inline double link_area_share(const GridSetup *grid) {
  return ldexp(numerics_cell_share(&grid->numerics), grid->numerics.level);
}
/* Adds a share of one grid's totals. */
void load_add_totals(Load *load, const GridSetup *grid, const Totals *totals, double share);

static inline Load load_along(Load load, Load more, double factor) {
  return (Load){vec_along(load.force, more.force, factor), vec_along(load.moment, more.moment, factor)};
}
