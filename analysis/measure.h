/* Names the results of a run, and measures their rows. Every function is collective. */
#pragma once
#include "analysis/results.h"

/* Free the results even if it fails. */
bool results_create(Results *results, Solver *solver, const char *folder, Error *error);

/* A row is measured in two halves, since the flow's totals may come with the next step. */
void results_measure(Results *results);
/* False if the flow has diverged. */
bool results_complete(Results *results, const FlowSums *flow);
