/* Decides when a flow is steady enough to be frozen, so that heat, species and tracers go on without it. */
#pragma once
#include "run/simulation.h"

/* Whether the flow carries something, and nothing in the case would ever change a steady flow again. */
bool flow_may_freeze(const Setup *setup);

/* Returns the first step after `step` at which the flow is tested, or INT64_MAX. */
int64_t freezing_next_test(const Simulation *simulation, int64_t step);

/* Returns a sentence that says since when the flow is frozen, or NULL. The caller frees it. */
char *freezing_text(const Solver *solver);

/* Tests the flow if that is due, and freezes it if it has stopped changing. The step's results must have been measured.
 * Collective. */
void freezing_test(Simulation *simulation);
