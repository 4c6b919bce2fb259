/* One walk over the results both names them, at set-up, and fills their row. */
#pragma once
#include "analysis/results.h"

typedef struct {
  Results *results;
  size_t column;
  const char *prefix;
} ResultWriter;

void result_put(ResultWriter *writer, const char *what, const char *unit, ResultSource source, double value);
/* Its components are named by the letter, unless that is 0, and their axis. */
void result_put_vector(ResultWriter *writer, char letter, const char *unit, ResultSource source, Vec value);

void write_flow_results(ResultWriter *writer, const FlowSums *flow);
void write_surface_results(ResultWriter *writer);
void write_probe_results(ResultWriter *writer);

/* A probe's values are the velocity, the density and the advected quantities. */
static inline size_t probe_width(const Results *r) { return 4 + (size_t)r->solver->setup->numerics.advected.count; }

/* The results of the models. They are measured as they are walked, which is collective. */
void write_heat_results(ResultWriter *writer);
void write_particle_results(ResultWriter *writer);
void write_tracer_results(ResultWriter *writer);
