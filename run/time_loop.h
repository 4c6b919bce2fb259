#pragma once
#include "run/simulation.h"

/* Steps a started simulation to its end, measuring and writing on the way, and sets its `ending`. Collective. */
bool time_loop(Simulation *simulation, Error *error);

/* However rare the history's rows, the flow is looked at this often, to catch divergence. */
enum { MOST_STEPS_UNWATCHED = 1000 };
