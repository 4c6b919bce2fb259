/* The kernels of bodies that move through the grid, in lattice units. The sweep takes all cells for fluid. Beside it,
 * `bounce` finds what the body changes in each cell, and after it `apply` makes those changes. */
#pragma once
#include "lattice/kernels.h"

/* A triangle in the body's frame, as three linear functions of a point: its height above the plane, and two
 * barycentric coordinates. Each has its gradient, and then its value at the origin. */
typedef struct __attribute__((aligned(16))) {
  float height[4], first[4], second[4];
} Facet;

/* Cubes of BIN_CELLS cells in the body's frame. Each lists the facets within a link and a step of any of its points. */
enum { BIN_CELLS = 2 };
typedef struct {
  const Facet *facets;
  const uint32_t *starts, *lists;
  const int8_t *windings; /* of the surface round each bin's probe: 0 in the fluid */
  float corner[3];
  int count[3];
} FacetBins;

/* Where a bin's probe lies within it. The odd numbers keep it off the edges of surfaces that are drawn on round ones.
 */
PORTABLE float bin_probe(int axis) { return axis == 0 ? 1.01377F : axis == 1 ? 0.98291F : 1.00713F; }

/* The place of a body. `pivot` counts from BodyArguments.anchor, and `axes` are those of the body's frame. */
typedef struct {
  float pivot[3], axes[3][3];
} Pose;

typedef enum { CHANGE_NONE, CHANGE_ADD, CHANGE_REPLACE } CellChange;

/* The entries of Totals. The torque's arms are multiplied by `arm_scale`. Its peak is set by a cell of another level.
 */
enum { BODY_FORCE, BODY_TORQUE = 3, BODY_MASS_GAINED = 6, BODY_LINK_WEIGHT, BODY_WALL_CELLS };

/* The costly cells lie together, and would fall to a few threads. So the window's runs of this many cells are laid out
 * in a square of `side` runs, which the kernels walk by columns. */
enum { WINDOW_RUN = 32 };

typedef struct {
  LatticeView view;
  FacetBins bins;
  bool is_sheet, only_fills;
  int first[3], count[3];              /* the window of global cells that the body may touch */
  uint32_t side;                       /* see WINDOW_RUN */
  int anchor[3];                       /* a cell near the pivot, so that fp32 is enough and the same on every rank */
  Pose now, next;                      /* halfway through this step, and through the next */
  float directions[MAX_DIRECTIONS][3]; /* of the links, in the body's frame */
  float velocity[3], spin[3];
  float arm_scale, transpiration;
  uint8_t *changes; /* a CellChange for each cell of the window */
  float *moments;   /* MOMENTS for each */
  Totals *totals;
} BodyArguments;

typedef struct {
  void (*bounce)(Stream, size_t square, const BodyArguments *);
  void (*apply)(Stream, size_t square, const BodyArguments *);
} BodyKernels;
