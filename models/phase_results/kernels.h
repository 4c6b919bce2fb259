/* The kernels that measure a phase, as the host sees them, in lattice units. */
#pragma once
#include "lattice/kernels.h"

typedef struct {
  LatticeView view;
  const void *share; /* a scalar for each cell; NULL to take all the fluid */
  int start[3];      /* the global cell from which places count, round periodic faces */
  Totals *totals;
} PhaseArguments;

/* All are weighted by the share. A place is a fraction of the domain's length. */
enum { PHASE_VOLUME, PHASE_PLACE, PHASE_VELOCITY = PHASE_PLACE + 3 };
enum { PHASE_COSINE = 1, PHASE_SINE = PHASE_COSINE + 3 };

/* A cell on the line of a gauge. It is all zero for a solid one. */
enum { GAUGE_SOLID, GAUGE_FLUID, GAUGE_COVERED };
typedef struct {
  float share;
  uint32_t kind;
} GaugeSample;

typedef struct {
  LatticeView view;
  const void *share;
  const uint32_t *cells;
  GaugeSample *samples;
} GaugeArguments;

/* Each array has a scalar for each cell. A cell's way is the face through which it passes its share on. */
enum { NO_WAY = -1 };
typedef struct {
  LatticeView view;
  double threshold; /* a cell with a greater share keeps it */
  const void *ways, *in;
  void *out;
} DropArguments;

typedef struct {
  void (*sum_moments)(Stream, size_t cells, const PhaseArguments *);
  void (*sum_directions)(Stream, size_t cells, const PhaseArguments *);
  void (*sample_gauges)(Stream, size_t cells, const GaugeArguments *);
  void (*copy_shares)(Stream, size_t cells, const DropArguments *);
  void (*find_ways)(Stream, size_t cells, const DropArguments *);
  void (*pass_on)(Stream, size_t cells, const DropArguments *);
} PhaseKernels;
