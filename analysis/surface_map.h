/* Which patches give each triangle of a surface its values. For rank 0. */
#pragma once
#include "solver/setup.h"

typedef struct {
  uint64_t key;
  Vec point, normal;
} SurfacePatch;

typedef struct {
  GArray *points;  /* Vec, in m */
  GArray *corners; /* uint32_t: three points for each triangle */
  GArray *sources; /* uint32_t: the patches whose mean a triangle gets, */
  GArray *ends;    /* uint32_t: up to here */
  GArray *facts;   /* SurfaceFacts */
} SurfaceMap;

typedef struct {
  double normal[3], area; /* into the fluid, and in m² */
  double wetted;          /* the share of it that has fluid beside it */
} SurfaceFacts;

/* Of the body or boundary with this name, whose patches are given in the order of their keys. */
SurfaceMap surface_map_create(const Setup *setup, const char *name, const SurfacePatch *patches, size_t count);
void surface_map_free(SurfaceMap *map);

/* `values` has a row of `width` numbers for each patch. A dry triangle gets 0. */
double surface_map_value(const SurfaceMap *map, size_t triangle, const double *values, size_t width);
