/* Joins a grid to its parent on the device.
 *
 * A fine grid takes two steps for its parent's one, and uses up a layer of ghost cells in each. Then both are at the
 * same time and fill each other's ghost cells, so nothing is interpolated in time. */
#pragma once
#include "solver/solver.h"

/* One direction of that exchange, as the models' hooks see it. */
struct GhostFill {
  Lattice *to, *from;
  bool to_fine;
  const GhostPlan *plan;
  /* The plan on the device. */
  const Donor *donors;
  const Target *targets;
  const Restriction *restrictions;
  Number cell_ratio; /* the spacing of `to` over that of `from` */
};

Coupling *coupling_create(Lattice *fine);
void coupling_free(Coupling *coupling);

/* Fills the ghost cells of a scalar field whose values do not depend on the level. `buffer` has one column, for the
 * fill's plan. Collective. */
void coupling_fill_scalars(const GhostFill *fill, RemoteBuffer *buffer, void *from, void *to);

/* Fills the ghost cells of a grid and of its parent. Both must have reached the same time. Collective. */
void coupling_fill_ghosts(Lattice *fine);
