/* Joins a grid to its parent on the device. Each call takes the finer one.
 *
 * A fine grid takes two steps for its parent's one, and uses up a layer of ghosts in each. Then both are at the same
 * time, and fill each other's ghosts, so nothing is interpolated in time.
 *
 * The two sides do not quite agree on the mass that has crossed. Each counts it, and the difference is paid back over
 * the next period, evenly, to the coarse leaves along the interface. Berger and Colella (1989) correct each face; the
 * sum over all of them is what drifts, and correcting that alone makes no noise. */
#pragma once
#include "solver/solver.h"

/* Steps of level 0 between two settlements. */
enum { SETTLING_STEPS = DRIVE_STEPS / 4 };

Coupling *coupling_create(Solver *fine);
void coupling_free(Coupling *coupling);

/* Before a step of either of the two. */
void coupling_count_crossings(Solver *fine, Solver *stepping);
/* Once both are at the same time. Collective. */
void coupling_fill_ghosts(Solver *fine);
/* Collective. */
void coupling_settle(Solver *fine);

/* The excess density that each step of the parent pays back. */
double *coupling_repayment(Solver *fine);
