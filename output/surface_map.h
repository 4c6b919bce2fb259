/* Which patches give each triangle of a surface its values. For rank 0. */
#pragma once
#include "setup/setup.h"

typedef struct {
  uint64_t key;
  Vec point, normal;
} SurfacePatch;

/* One grid's, in the order of their keys. */
typedef struct {
  SurfacePatch *patches;
  size_t count;
} GridPatches;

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

/* Of the body or boundary with this name, from the patches of each grid. They are numbered on from grid to grid. */
SurfaceMap surface_map_create(const Setup *setup, const char *name, const GridPatches *patches);
void surface_map_free(SurfaceMap *map);

/* `values` has a row of `width` numbers for each patch. A dry triangle gets 0. */
double surface_map_value(const SurfaceMap *map, size_t triangle, const double *values, size_t width);
