/* Point particles, in lattice units. Each belongs to a fluid cell, and is held by that cell's rank. */
#pragma once
#include "lattice/kernels.h"

typedef struct __attribute__((aligned(16))) {
  int32_t cell[3]; /* in the whole domain */
  uint32_t born;   /* the move at which it was released */
  float offset[3];
  uint32_t left_by;            /* 1 more than the owner of the boundary that took it, or 0 */
  float velocity[3], fluid[3]; /* its own and the fluid's, at the last move */
  uint64_t id;
} Tracer;

/* A small disc of a wall, where a side meets it. */
typedef struct {
  int32_t cell[3];
  uint32_t surface;
  float offset[3], normal[3];
} WallDisc;

/* The discs in and around a block, sorted into cubic bins, x fastest. */
typedef struct {
  const WallDisc *discs;
  const uint32_t *first; /* of each bin, and one more; NULL where tracers are too small to need them */
  int origin[3], bins[3], width;
} WallBins;

#define SMALL_TRACER_RADIUS 0.1F /* up to which the sides of a tracer's own cell tell whether it touches a wall */

/* How many cells from a tracer's own the cell of a disc that it touches can be. */
PORTABLE int tracer_reach(float radius) { return (int)radius + 3; }

typedef struct {
  LatticeView view;
  WallBins walls;
  float radius;
  Tracer *tracers;
  uint8_t *leaves;           /* set for those that are no longer this rank's */
  Columns packed;            /* the moments of cells that other ranks hold, */
  const uint32_t *halo_rows; /* and the row of each, by halo_place; NULL on one rank */
  float steps;               /* that a move takes */
  float response;            /* Stokes's time; 0 without mass */
  float reynolds;            /* for each unit of speed through the fluid */
  float gravity[3];          /* less the buoyancy */
  uint64_t first_id;         /* of a release, and the move at which it is */
  uint32_t move;
} TracerArguments;

/* Numbers the cells that lie just outside a block, those across x first. */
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
} TracerKernels;
