/* The kernels of tracers, in lattice units. Each tracer belongs to a fluid cell, and that cell's rank holds it. A move
 * advances a grid's tracers over one or more of its steps. Their ages count the moves of the finest level. */
#pragma once
#include "lattice/kernels.h"

typedef struct __attribute__((aligned(16))) {
  int32_t cell[3];             /* in the whole domain */
  uint32_t born;               /* the move at which it was released */
  float offset[3];             /* from the cell's centre */
  uint32_t left_by;            /* 1 plus the surface through which it left, or 0 */
  float velocity[3], fluid[3]; /* its own velocity and the fluid's, at the last move */
  uint64_t id;
} Tracer;

/* A small disc of a wall, where a side meets it. */
typedef struct {
  int32_t cell[3];
  uint16_t surface;
  uint8_t face;
  bool slides; /* the wall moves or is modelled, so the cells' velocities do not vanish on it */
  float offset[3], normal[3];
} WallDisc;

/* An order of the discs that does not depend on the ranks. */
PORTABLE bool disc_precedes(const WallDisc *disc, const WallDisc *other) {
  UNROLLED(axis, 3) {
    if (disc->cell[axis] != other->cell[axis]) return disc->cell[axis] < other->cell[axis];
  }
  return disc->face < other->face;
}

/* The wall around a disc. A curvature is positive where the wall is convex. */
typedef struct {
  float curvature[3][3];                 /* the gradient of the normal */
  float main_curvature, total_curvature; /* the principal one of greater magnitude; and the sum of both */
  bool is_smooth;                        /* it is at rest, and has no edge and no other wall nearby */
} WallShape;

/* The discs in and around a block, sorted into cubic bins, x fastest. */
typedef struct {
  const WallDisc *discs;
  const WallShape *shapes;
  /* Each bin's first disc, and one for the end; NULL if the tracers need no discs. */
  const uint32_t *first;
  int origin[3], bins[3], width;
} WallBins;

PORTABLE uint32_t first_disc(const WallBins *walls, int x, int y, int z) {
  return walls->first[((size_t)z * (size_t)walls->bins[1] + (size_t)y) * (size_t)walls->bins[0] + (size_t)x];
}

/* Loops over the indices of the discs in the bins from `low` to `high`, both included. */
#define FOR_EACH_DISC(i, walls, low, high)                                                                             \
  for (int z = (low)[2]; z <= (high)[2]; z++)                                                                          \
    for (int y = (low)[1]; y <= (high)[1]; y++)                                                                        \
      for (uint32_t(i) = first_disc(walls, (low)[0], y, z), end = first_disc(walls, (high)[0] + 1, y, z); (i) < end;   \
           (i)++)

/* Up to this radius in cells, the sides of a tracer's own cell are enough to tell whether it touches a wall. */
#define SMALL_TRACER_RADIUS 0.1F

/* Returns the greatest distance, in cells, from a tracer's cell to the cell of a disc that it touches. */
PORTABLE int tracer_reach(float radius) { return (int)radius + 3; }

typedef struct {
  LatticeView view;
  WallBins walls;
  float radius;
  Tracer *tracers;
  uint8_t *leaves;           /* set for each tracer that leaves this rank's block or the domain */
  Columns packed;            /* the moments of the halo cells, which other ranks hold */
  const uint32_t *halo_rows; /* the row of each in `packed`, by halo_place; NULL on one rank */
  float steps;               /* the flow's steps in one move */
  float response;            /* Stokes's response time, with slip; 0 for tracers without mass */
  float reynolds;            /* the Reynolds number at a unit speed through the fluid */
  float gravity[3];          /* less the buoyancy */
  float diffusivity;         /* of Brownian motion */
  uint64_t seed;             /* of the group's random steps */
  uint64_t first_id;         /* the first id of the release that is being launched */
  uint32_t move;             /* the present move */
} TracerArguments;

/* Returns an index for a cell just outside a block. The faces across x come first, then those across y and z. */
PORTABLE size_t halo_place(const Block *block, const int at[3]) {
  const size_t row = (size_t)block->size[0] + 2, height = (size_t)block->size[1], depth = (size_t)block->size[2];
  const size_t x = (size_t)at[0] + 1, y = (size_t)at[1], z = (size_t)at[2];
  if (z >= depth) return 2 * depth * (height + row) + ((at[2] >= 0) * (height + 2) + y + 1) * row + x;
  if (y >= height) return 2 * depth * height + ((at[1] >= 0) * depth + z) * row + x;
  return ((at[0] >= 0) * depth + z) * height + y;
}

typedef struct {
  void (*launch)(Stream, size_t tracers, const TracerArguments *); /* gives them the fluid's velocity */
  void (*move)(Stream, size_t tracers, const TracerArguments *);
  void (*find_in_ghosts)(Stream, size_t tracers, const TracerArguments *); /* sets `leaves` */
} TracerKernels;
