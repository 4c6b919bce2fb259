/* Writes the results of the flow itself: its totals, the loads and flow rates on surfaces, and the probes. */
#pragma once
#include "analysis/result_writer.h"

void write_flow_results(ResultWriter *writer, const FlowSums *flow);
void write_surface_results(ResultWriter *writer);
void write_probe_results(ResultWriter *writer);

/* Returns the number of values of each probe: the velocity, the density and the transported fields. */
static inline size_t probe_width(const Results *r) { return 4 + (size_t)setup_transported_fields(r->solver->setup); }

/* Returns the mean pressure on a surface in Pa, as last measured. */
double surface_mean_pressure(const Results *results, int surface);
