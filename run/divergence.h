/* Finds when and where a flow began to diverge. By the time that a run notices, the damage has spread; but the same
 * case gives the same bits, so the steps can be taken again and watched one by one. */
#pragma once
#include "run/simulation.h"

/* Declares the scratch memory that divergence_trace needs. */
void divergence_prepare(Solver *solver);

/* Replaces the error with the full report, sets the summary's `divergence`, and writes divergence.vtk. It leaves the
 * solver at the first broken step. Collective. */
void divergence_trace(Simulation *simulation, Error *error);
