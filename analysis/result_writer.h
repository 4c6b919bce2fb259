/* One walk over the results both names them, at set-up, and fills their row. */
#pragma once
#include "analysis/results.h"

typedef struct {
  Results *results;
  size_t column;
  const char *owner;
} Walk;

void walk_put(Walk *walk, const char *what, const char *unit, ResultSource source, double value);
/* Its components are named by the letter, unless that is 0, and their axis. */
void walk_put_vector(Walk *walk, char letter, const char *unit, ResultSource source, Vec value);

void walk_flow(Walk *walk, const FlowSums *flow);
void walk_walls(Walk *walk);
void walk_probes(Walk *walk);

/* A probe's values are the velocity, the density and the advected quantities. */
static inline size_t probe_width(const Results *r) { return 4 + (size_t)r->solver->setup->numerics.advected.count; }

/* The results of the models. They are measured as they are walked, which is collective. */
void walk_advected(Walk *walk);
void walk_particles(Walk *walk);
void walk_tracers(Walk *walk);
