/* The results of the flow itself: its totals, what walls and openings feel, and the probes. */
#pragma once
#include "analysis/result_writer.h"

void write_flow_results(ResultWriter *writer, const FlowSums *flow);
void write_surface_results(ResultWriter *writer);
void write_probe_results(ResultWriter *writer);

/* A probe's values are the velocity, the density and the transported fields. */
static inline size_t probe_width(const Results *r) { return 4 + (size_t)setup_transported_fields(r->solver->setup); }
