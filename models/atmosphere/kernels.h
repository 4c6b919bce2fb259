/* The kernels of the atmosphere, as the host sees them, in lattice units. */
#pragma once
#include "lattice/kernels.h"

/* The forces act in one of this many steps. */
enum { PUSH_STEPS = 8 };

/* A cell near the ground. The force on it is gain |u| u. */
typedef struct {
  uint32_t cell;
  float gain;
} GroundCell;

typedef struct {
  LatticeView view;
  Number base;    /* the coordinate z from which the force on the upper air rises */
  Number push[3]; /* that force, for each cell of height */
  const GroundCell *cells;
} AtmosphereArguments;

typedef struct {
  void (*push_upper_air)(Stream, size_t length, const AtmosphereArguments *);
  void (*push_lower_air)(Stream, size_t cells, const AtmosphereArguments *);
} AtmosphereKernels;
