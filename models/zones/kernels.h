/* The kernels of zones, as the host sees them, in lattice units. */
#pragma once
#include "lattice/kernels.h"

typedef struct {
  uint32_t cell;
  float weight; /* the share of it that is porous, or the area of a screen or a fan that it has */
} ZoneCell;

/* Along each of the axes, the force on a cell is   weight (push - (viscous + inertial |u|) u). */
typedef struct {
  LatticeView view;
  const ZoneCell *cells;
  Number axes[3][3], viscous[3], inertial[3], push[3];
  bool is_flat; /* |u| counts only along the first axis */
  Totals *totals;
} ZoneArguments;

/* The totals are weighted sums along the axes. */
enum { ZONE_VELOCITY, ZONE_FORCE = 3, ZONE_WEIGHT = 6 };

typedef struct {
  void (*begin_force)(Stream, size_t cells, const ZoneArguments *);
  void (*end_force)(Stream, size_t cells, const ZoneArguments *);
  void (*sum)(Stream, size_t cells, const ZoneArguments *);
} ZoneKernels;
