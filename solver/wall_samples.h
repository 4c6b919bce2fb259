/* The patches on the device, and the stage that keeps them in step with the state. */
#pragma once
#include "solver/solver.h"

void wall_stage_create(Solver *solver);
/* Brings the remote samples, and sets the slip of the modelled walls. It depends on the state alone, so checkpoints
 * keep nothing of it. Collective. */
void wall_stage_queue(Solver *solver);
