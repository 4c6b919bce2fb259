/* The permeability, tortuosity and porosity of a case that has the key `sample`, and the test of their convergence. */
#pragma once
#include "analysis/result_writer.h"

void write_permeability_results(ResultWriter *writer, const FlowSums *flow);

/* Judges by the rows of the history so far. */
bool permeability_has_converged(const Results *results);

/* The permeability's convergence and error are judged over this last share of the steps. */
#define PERMEABILITY_WINDOW (1.0 / 3)
