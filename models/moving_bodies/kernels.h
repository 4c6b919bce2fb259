/* The kernels of bodies that move through the grid, in lattice units. The sweep takes all cells for fluid. Beside it,
 * `find`, `cast` and `bounce` work out what the body changes in each cell, and after it `apply` makes those changes. */
#pragma once
#include "lattice/kernels.h"
#include "lattice/wet_cells.h"

/* A triangle in the body's frame, as three linear functions of a point: its height above the plane, and two
 * barycentric coordinates. Each has its gradient, and then its value at the origin. */
typedef struct __attribute__((aligned(16))) {
  float height[4], first[4], second[4];
} Facet;

/* Cubes of BIN_CELLS cells in the body's frame. Each lists the facets within a link of any of its points. */
enum { BIN_CELLS = 2, BIN_FACET_BITS = 17 };
typedef struct {
  const Facet *facets;
  const uint32_t *starts, *lists;
  const int8_t *windings; /* of the surface round each bin's probe: 0 in the fluid */
  float corner[3];
  int count[3];
  bool is_sheet;
} FacetBins;

/* Where a bin's probe lies within it. The odd numbers keep it off the edges of surfaces that are drawn on round ones.
 */
PORTABLE float bin_probe(int axis) { return axis == 0 ? 1.01377F : axis == 1 ? 0.98291F : 1.00713F; }

/* The place of a body. `pivot` counts from BodyArguments.anchor, and `axes` are those of the body's frame. */
typedef struct {
  float pivot[3], axes[3][3];
} Pose;

/* The entries of Totals. The torque's arms are multiplied by `arm_scale`. Its peak is set by a cell of another level.
 * The load of `apply` is that of BodyCell.slipped, in the body's frame. */
enum { BODY_FORCE, BODY_TORQUE = 3, BODY_MASS_GAINED = 6, BODY_LINK_WEIGHT, BODY_SUMS };

/* The lists of a step: the band round the surface, the cells that stay inside, and those of the band that change. */
enum { NEAR_CELLS, DEEP_CELLS, WALL_CELLS, CELL_LISTS };

/* A cell that has links, or comes out of the body. */
typedef struct {
  uint32_t place;        /* in the window */
  uint32_t cut, blocked; /* a bit for each link that meets the body, and for each of those that meets another first */
  uint32_t first;        /* its bin's start in FacetBins.lists */
  uint32_t hits[MAX_DIRECTIONS]; /* the link's distance, and in the low BIN_FACET_BITS its facet among the bin's */
  uint8_t was_inside, fate;
  float normal[3]; /* of the wall that has passed it */
  /* With the wall model: the momentum that the slipping fluid carries through its links. With that of the cells that
   * come and go it nearly cancels, but it jumps from step to step. So it is summed apart, and smoothed. */
  float slipped[3];
  float moments[9]; /* their change if it stays fluid, and otherwise their new values */
} BodyCell;

/* A moving body whose links may meet those of this one. */
enum { MOST_OTHER_BODIES = 8 };
typedef struct {
  FacetBins bins;
  Pose now;
  float velocity[3], spin[3];
} OtherBody;

/* A point of the surface, in the body's frame. */
typedef struct {
  float point[3], normal[3];
} SurfaceSample;

/* Weighted sums in fixed point over the cells in front of a sample, of these values and of them times the height. */
enum { FIT_ONE, FIT_HEIGHTS, FIT_EXCESS, FIT_STRESS, FITTED = FIT_STRESS + 3 };
typedef struct {
  uint64_t sum[FITTED], by_height[FITTED];
} LoadFit;

typedef struct {
  LatticeView view;
  WetCells wet;
  FacetBins bins;
  bool only_fills, shows_sides;
  int first[3], count[3]; /* the window of global cells that the body may touch */
  int anchor[3];          /* a cell near the pivot, so that fp32 is enough and the same on every rank */
  Pose now, next;         /* halfway through this step, and through the next */
  float velocity[3], spin[3];
  float most_travel; /* no point of the surface moves farther between those two */
  float arm_scale, transpiration;
  const float *law; /* see operators/wall_law.h; NULL without the wall model */
  float roughness, stream[3];
  OtherBody others[MOST_OTHER_BODIES];
  int other_count;
  uint32_t *counts, *near, *deep; /* the lists hold places in the window */
  BodyCell *cells;
  uint32_t threads;  /* the items of `bounce`, each of which takes every so many cells */
  MovingCell *shown; /* for each of `cells`, or NULL */
  const SurfaceSample *samples;
  LoadFit *fits;
  Totals *totals;
} BodyArguments;

/* A kernel over a list may be given more items than that has. */
typedef struct {
  void (*find)(Stream, size_t window, const BodyArguments *);
  void (*cast)(Stream, size_t near, const BodyArguments *);
  void (*bounce)(Stream, size_t threads, const BodyArguments *);
  void (*apply)(Stream, size_t wall_and_deep_cells, const BodyArguments *);
  void (*mark_covered)(Stream, size_t window, const BodyArguments *);
  void (*fit_loads)(Stream, size_t samples, const BodyArguments *);
} BodyKernels;
