/* The lists that couple a grid to its parent. Each grid packs the state of some cells into the rows of a buffer, and
 * the other fills its ghost cells from those rows. */
#pragma once
#include "lattice/view.h"

#define NO_ROW UINT32_MAX

/* A cell of the other level about which the flow is expanded. Its targets run from `first_target` up to the next
 * donor's. */
typedef struct {
  uint32_t row, beside[3][2]; /* its own row, and its neighbours' below and above along each axis, or NO_ROW */
  uint32_t first_target;
} Donor;

/* A ghost cell that is filled from a donor. */
typedef struct {
  uint32_t cell;
  int8_t offset[3]; /* from the donor's centre, in quarters of the donor's spacing */
} Target;

/* A coarse ghost cell, and the rows of the fine cells within it, x fastest. */
typedef struct {
  uint32_t cell, row[8];
} Restriction;

typedef struct {
  LatticeView view;
  Columns packed;
  const uint32_t *send_list;
  const Donor *donors;
  const Target *targets;
  const Restriction *restrictions;
  Number cell_ratio; /* the view's spacing over that of the packed cells */
  const uint32_t *interface_cells;
  Number excess; /* the density that add_mass adds to each interface cell */
} CouplingArguments;
