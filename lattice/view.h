/* All that a kernel sees of a block: where its state is, and the parameters of its physics. */
#pragma once
#include "lattice/block.h"
#include "lattice/links.h"
#include "lattice/sparse.h"
#include "lattice/stencil.h"

/* A field's columns with their types erased: for each, where cell 0 is and how many bytes a cell has in it. */
typedef struct {
  char *column[MAX_DIRECTIONS];
  uint8_t width[MAX_DIRECTIONS];
  int count;
  bool swapped; /* sparse storage, after an odd number of steps */
} Columns;

/* How the cells of one dynamics collide. */
typedef struct {
  Number tau, rate; /* the viscous relaxation time, and its inverse */
  int collision;    /* a Collision of operators/registry.h */
} Dynamics;

/* What changes from step to step. It is tabulated ahead, so that a recorded step can be replayed. */
typedef struct {
  Number ramp;
  Number acceleration[3];
  Number transpiration; /* the speed at which interpolated walls take fluid in, to make up for their leak */
  Number outlet_excess; /* the excess density added to every pressure boundary; see controls/outlet_damping.c */
  Number mass_source;   /* the density that each cell along a finer level gains; see controls/mass_balance.c */
  float outflow_gain;   /* what absorbing outlets add to their drift */
  uint32_t dither_seed;
  uint32_t row; /* where this step's values begin in Links.table */
} StepValues;

/* The optional parts of a cell's physics. The fastest kernels are compiled for particular sets of them. */
enum {
  FEATURE_FORCE = 1,
  FEATURE_EDDIES = 2,     /* a cell's strain gives it an eddy viscosity */
  FEATURE_DISPATCH = 4,   /* a cell's dynamics choose its tau and its collision */
  FEATURE_EDDY_FIELD = 8, /* a field of a model gives each cell its least eddy viscosity */
  FEATURE_BUOYANCY = 16,  /* a field of a model adds to the force */
  FEATURE_RHEOLOGY = 32,  /* a cell's viscosity depends on its stress */
  FEATURES_OF_EDDIES = FEATURE_EDDIES | FEATURE_EDDY_FIELD,
  FEATURES_OF_FIELDS = FEATURE_BUOYANCY | FEATURE_EDDY_FIELD,
  ALL_FEATURES = 63
};

/* The scales of 16-bit storage. Each array has an entry for the density, the momentum and the stress. */
typedef struct {
  float range[3], step[3], inverse_step[3], decode_offset[3];
  uint64_t *clipped;   /* counts the cells that left a range */
  const uint8_t *mask; /* to leave ghost cells out of that count: they hold no valid flow between two fills */
} FixedGrid;

/* What the sweep does at an end of each row. Those cells lie far apart in memory, so a separate pass over them is slow.
 * A back end whose sweep leaves the halo alone fills it there while it has the cells loaded. */
typedef enum { ROW_OPEN, ROW_WRAPS, ROW_BOUNCES } RowEnd;

/* Boussinesq's (1903) approximation: a field of a model, such as the temperature, adds to the body force. */
typedef struct {
  const void *field;      /* a scalar for each cell */
  Number acceleration[3]; /* for each unit of the field */
} Buoyancy;

enum { MAX_MODEL_FIELDS = 16 };

/* A field of a model, as outputs and probes read it. */
typedef struct {
  const void *values; /* a scalar for each cell */
  Number gain;        /* a power of two that brings the values well below 1, as fixed-point sums need */
} FieldView;

typedef struct {
  Block block;
  Columns state;
  SparseCells sparse;
  const uint8_t *mask;
  uint8_t *covered;    /* for observers: 1 for each cell within a moving body; NULL without such bodies */
  bool has_idle_cells; /* so many cells are solid or absent that a sweep gains by looking at the mask first */
  Links links;
  int row_end[2]; /* populations: a RowEnd for x- and x+ */
  int features;
  Dynamics bulk;
  const Dynamics *dynamics; /* indexed by a cell's dynamics in the mask */
  Number smagorinsky;       /* 18 sqrt(2) C_s^2 */
  Number qr;                /* 36 C of the QR model, which replaces that; or 0 */
  Number magic;             /* the TRT collision's product of its two relaxation times, each less 1/2 */
  const float *rheology;    /* what the shear adds to tau, by the squared stress: see lattice/octave_table.h */
  Number pressure_shift; /* an excess density that is added to every observation, and that the lattice does not hold */
  Number hydrostatic[3]; /* the gradient of that shift, which is given at cell (0, 0, 0) of the domain */
  const StepValues *now;
  FixedGrid fixed;
  Buoyancy buoyancy;          /* with FEATURE_BUOYANCY */
  const void *eddy_viscosity; /* with FEATURE_EDDY_FIELD: a scalar for each cell, halo included */
  FieldView model_fields[MAX_MODEL_FIELDS];
} LatticeView;

PORTABLE bool cell_is_covered(const LatticeView *view, uint32_t cell) { return view->covered && view->covered[cell]; }
