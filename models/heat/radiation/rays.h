/* Follows a ray through the scene to the facet that it ends on. */
#pragma once
#include "models/heat/radiation/facets.h"

/* Each thread needs its own, for the formulas. */
typedef struct {
  const Setup *setup;
  const Facets *facets;
  GPtrArray *patches; /* Formula: each boundary's `where` */
} RayTracer;

RayTracer ray_tracer_create(const Setup *setup, const Facets *facets);
void ray_tracer_free(RayTracer *tracer);

/* Returns NO_FACET if the ray stays among mirrors and periodic faces, or ends where no fluid cell is near. */
int ray_follow(const RayTracer *tracer, Vec start, Vec direction);
