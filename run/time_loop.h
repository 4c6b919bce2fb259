/* The time loop, which decides at which steps to measure, write, save and stop. */
#pragma once
#include "run/simulation.h"

/* Steps a started simulation to its end, measuring and writing on the way, and sets its `ending`. Collective. */
bool time_loop(Simulation *simulation, Error *error);

/* However rare the history's rows are, the flow is checked for divergence after at most this many steps. */
enum { MOST_STEPS_UNWATCHED = 1000 };
