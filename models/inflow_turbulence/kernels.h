/* The kernel of turbulent inflow, as the host sees it. Lengths are in m, and velocities in lattice units. */
#pragma once
#include "lattice/kernels.h"

enum { MAX_OCTAVES = 8 };

/* The eddies of one size. Space is divided into boxes, each with one eddy whose radii are the box's edges. */
typedef struct {
  double boxes_per_metre[3], boxes_per_step[3]; /* the second is how fast they drift */
  int period[3];                                /* in boxes along a periodic axis, and otherwise 0 */
} Octave;

/* The factor on an octave's vector potential at a cell, and its gradient. The first of each is for the components along
 * the first two axes, and the second for the last. */
typedef struct {
  float size[2], slope[2][3];
} Envelope;

typedef struct {
  float place[3];   /* along the eddies' axes */
  float full_speed; /* the sum of its links' mean speeds, when the inflow is greatest */
  uint32_t first_link, end_link;
} InflowCell;

/* The indices of two LinkValues: the one that a link imposes, and the mean that the case gives. */
typedef struct {
  uint32_t imposed, mean;
} InflowLink;

typedef struct {
  Octave octaves[MAX_OCTAVES];
  int octave_count;
  bool paired; /* each eddy has a twin of the opposite sign two boxes behind it, so that means settle sooner */
  Number axes[3][3];
  Number tilt;          /* the correlation of the potential's first and last components */
  Number first_share;   /* the size of its first component over that of the second */
  Number rise_per_step; /* the eddies grow from nothing at the start */
} Eddies;

typedef struct {
  LatticeView view;
  const Eddies *eddies;
  const InflowCell *cells;
  const InflowLink *links;
  const Envelope *envelopes; /* for each cell, one for each octave */
  int64_t *steps; /* for each cell, the steps so far; the device counts them, since a graph's arguments are fixed */
} InflowArguments;

typedef struct {
  void (*stir_inflow)(Stream, size_t cells, const InflowArguments *);
} InflowKernels;
