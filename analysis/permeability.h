/* The results of a case that has `sample`, and when they have converged. */
#pragma once
#include "analysis/result_writer.h"

void write_permeability_results(ResultWriter *writer, const FlowSums *flow);

/* By the rows so far. */
bool permeability_has_converged(const Results *results);

/* A sample's values count as moving for as long as they did over this last share of its steps. */
#define PERMEABILITY_WINDOW (1.0 / 3)
