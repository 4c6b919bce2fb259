/* Heat and species at the moving walls of one grid. Every function is collective. */
#pragma once
#include "models/heat/state.h"

/* What passes through one wall, for one quantity, in lattice units. Checkpoints store these doubles. */
struct WallAccount {
  double conducted, area, surface; /* in the last step; `surface` is the area times its mean value */
  double carried[2];               /* what the wall's motion brings in a step, smoothed once and twice */
  /* The rest are for all walls of the grid, and only the first wall has them. */
  double gained, carrier;                     /* in all steps, without being meant to */
  double first_slivers[2];                    /* MOVING_SLIVER_AMOUNT and MOVING_SLIVER in the first step */
  double reference, give_back, transpiration; /* see MovingArguments */
};

void moving_walls_create(Lattice *lattice);
void moving_walls_free(Lattice *lattice);
void moving_walls_start(Lattice *lattice, bool resumed);
/* Completes the step that `a` describes. */
void moving_walls_step(Lattice *lattice, const AdvectionArguments *a);
/* Returns a wall's account, up to the last step. */
const WallAccount *moving_walls_account(Lattice *lattice, const MovingWall *wall, int quantity);
void moving_walls_serialise(Lattice *lattice, Archive *archive);
