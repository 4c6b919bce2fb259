/* Joins a grid to its parent on the device.
 *
 * A fine grid takes two steps for its parent's one, and uses up a layer of ghosts in each. Then both are at the same
 * time, and fill each other's ghosts, so nothing is interpolated in time.
 *
 * The two sides do not quite agree on the mass that crosses, nor on where a wall lies. An opening takes up the
 * difference. In a closed domain it would add up, so it is read from the total mass and put back, evenly, in the coarse
 * leaves along the interfaces. Berger and Colella (1989) correct each face; the sum over all of them is what drifts. */
#pragma once
#include "solver/solver.h"

enum { BALANCE_STEPS = DRIVE_STEPS / 4 }; /* of level 0, between two looks at the mass */

Coupling *coupling_create(Solver *solver);
void coupling_free(Coupling *coupling);

/* Before each step of a fine grid. */
void coupling_register_fluxes(Solver *fine);
/* Once a grid and its parent are at the same time. Collective. */
void coupling_fill_ghosts(Solver *fine);

bool coupling_balances_mass(const Solver *solver);
/* Sets the rate at which mass is put back, if that is due. Collective. */
void coupling_balance_mass(Solver *solver);
