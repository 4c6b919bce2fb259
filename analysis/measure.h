/* Names the results of a run, and measures their rows. Every function is collective. */
#pragma once
#include "analysis/results.h"

/* Lists the results and allocates the history. Call results_free even if this fails. */
bool results_create(Results *results, Solver *solver, const char *folder, Error *error);

/* Measures the first part of a row: all but the flow's totals, which may only arrive with the next step. */
void results_measure(Results *results);
/* Adds the flow's totals to the row. Returns false if the flow has diverged. */
bool results_complete(Results *results, const FlowSums *flow);
