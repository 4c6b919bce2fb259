/* Maps each triangle of a surface to the wall patches that give it its values. Only rank 0 uses it. */
#pragma once
#include "solver/solver.h"

/* A patch's key gives its cell and its link. That of a moving wall's sample has this bit, and the sample's number. */
#define MOVING_PATCH (UINT64_C(1) << 63)

typedef struct {
  uint64_t key;
  Vec point, normal;
  double area;      /* of a modelled wall's patch, in cells, and otherwise 0 */
  uint64_t sample;  /* its number, while a moving wall is mapped */
  double side_area; /* see PatchPlace */
} SurfacePatch;

int surface_patch_order(const void *one, const void *other);

/* The patches of one grid, sorted by key. */
typedef struct {
  SurfacePatch *patches;
  size_t count;
} GridPatches;

typedef struct {
  GArray *points;  /* Vec, in m */
  GArray *corners; /* uint32_t: three points for each triangle */
  GArray *sources; /* uint32_t: the patches that each triangle averages, triangle by triangle */
  GArray *ends;    /* uint32_t: where each triangle's sources end */
  GArray *facts;   /* SurfaceFacts */
} SurfaceMap;

typedef struct {
  Vec normal;    /* into the fluid */
  double area;   /* in m² */
  double wetted; /* the share of the triangle that has fluid beside it */
} SurfaceFacts;

/* The pressure on a modelled wall jumps from one step of the staircase to the next, and only its mean by area is right.
 * So this averages each such patch's row of `width` numbers with its neighbours'. The sum by area hardly changes. */
void surface_smooth(const GridPatches *patches, const int cells[3], double *rows, size_t width);

/* Heat passes by the cells' faces. On a slanted wall those stand for unequal areas, and some patches have none, and so
 * a NaN. This gives such patches the mean by area of those around, or else `fallback`. `values` is one column of rows
 * of `width` numbers. */
void surface_spread_heat(const GridPatches *patches, const int cells[3], double *values, size_t width, double fallback);

/* Maps the body or boundary with this name. `patches` has an entry for each grid, and the map numbers them
 * consecutively through all grids. */
SurfaceMap surface_map_create(const Setup *setup, const char *name, const GridPatches *patches);
/* The same for a moving wall at its starting place. Its patches are its samples. */
SurfaceMap surface_map_of_moving(const MovingWall *wall, const Units *units);
void surface_map_free(SurfaceMap *map);

/* Returns the mean over a triangle's patches, or `dry` if it has none. `values` has a row of `width` numbers for each
 * patch. */
double surface_map_value(const SurfaceMap *map, size_t triangle, const double *values, size_t width, double dry);
