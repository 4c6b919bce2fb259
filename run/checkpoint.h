/* Saves a run and resumes it. A checkpoint holds the run as it arrives at a step, before that step's row and outputs,
 * so a resumed run does exactly what an unbroken one would. Every function is collective. */
#pragma once
#include "run/simulation.h"

/* Looks for the folder's checkpoint, before the set-up. If there is one, the case must match it, and adopts its
 * numerics. */
bool checkpoint_find(Simulation *simulation, Case *c, const World *world, Error *error);

/* Starts the solver and all the rest from the checkpoint that was found. */
bool checkpoint_load(Simulation *simulation, Error *error);
/* Takes just the solver back to the last checkpoint, or without one to the initial flow. */
bool checkpoint_rewind(Simulation *simulation, Error *error);

bool checkpoint_save(Simulation *simulation, Error *error);
