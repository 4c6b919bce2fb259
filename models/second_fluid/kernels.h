/* The kernels of two fluids, as the host sees them. All values are in lattice units, in which the heavier fluid has the
 * density 1. */
#pragma once
#include "lattice/kernels.h"

/* Across the interface the second fluid's share is 1 / (1 + exp(-distance / INTERFACE_SCALE)). */
#define INTERFACE_SCALE 0.75
/* Shares and their fluxes are multiples of this, so that fp32 adds them exactly, and no fluid is lost. */
#define SHARE_STEP 0x1p-23

/* What crosses a boundary link. */
typedef enum { LINK_CLOSED, LINK_BRINGS_FIRST, LINK_BRINGS_SECOND } LinkFlow;

/* The two fluids' properties. Each pair is the first fluid's value, and the second's less that. */
typedef struct {
  float density, density_step;
  float fluidity, fluidity_step; /* 1 / (3 mu) */
  float tension;
  float cotangent; /* of the contact angle */
  float wetting;   /* how far the interface is turned to that angle, from 0 to 1 */
  float upwinding; /* see front_viscosity */
  float mobility;  /* the least speed at which the interface's profile is restored */
  /* The flow carries one fluid, whose share shows its compression, and the other fills what is left. This is the
   * share in that other: 0, or 1 if the second fluid is so light that the lattice compresses it much. */
  float filling_share;
  float absorbing_density; /* an absorbing outlet has the impedance of its fluid, but at most that of this density */
} Fluids;

/* Each column has a float for each cell, and a margin of two planes at either end. */
typedef struct {
  LatticeView view;
  Columns next; /* where the new moments go */
  Fluids fluids;
  const float *share;
  float *next_share;
  float *distance;              /* from the interface, into the second fluid; it follows from the share */
  float *normal[3], *curvature; /* see Interface */
  const ListedCell *cells;      /* those that the sweep skips */
  const uint8_t *link_flows;    /* a LinkFlow for each link */
  const float *wall_normals;    /* three for each side, into the fluid; zero unless it is a wall */
  bool record;                  /* whether to store what each link sent and returned */
  bool is_settling;             /* before the start: walls and inlets are at rest, and no share crosses an outlet */
  float damping;                /* the share of the velocity that `damp` takes */
  Totals *totals;
} FluidArguments;

/* The table is empty unless the variant has moments in fp32. Without a count, a kernel covers the block. */
typedef struct {
  void (*find_interface)(Stream, const FluidArguments *);
  void (*find_interface_at_walls)(Stream, size_t, const FluidArguments *); /* over Links.cells */
  void (*sweep)(Stream, const FluidArguments *);
  void (*update_listed)(Stream, size_t, const FluidArguments *);
  /* These run over block.length items. */
  void (*find_distances)(Stream, size_t, const FluidArguments *);
  void (*damp)(Stream, size_t, const FluidArguments *);
  void (*save_pressure)(Stream, size_t, const FluidArguments *); /* in `next_share` */
  void (*restore_pressure)(Stream, size_t, const FluidArguments *);
  void (*sum_hashes)(Stream, size_t, const FluidArguments *);
} FluidKernels;
