/* The lists that join a grid to its parent. Each side lends samples of its cells to the other, as rows of a field. */
#pragma once
#include "lattice/view.h"

#define NO_ROW UINT32_MAX

/* A cell of the other level about which the flow is expanded, for the targets from its first to the next donor's. */
typedef struct {
  uint32_t row, beside[3][2]; /* its own, and its neighbours' below and above along each axis, or NO_ROW */
  uint32_t first_target;
} Donor;

typedef struct {
  uint32_t cell;
  int8_t offset[3]; /* from its donor, in quarters of that one's cells */
} Target;

/* A coarse ghost and the fine cells in it, x fastest. */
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
  Number cell_ratio; /* the view's spacing over that of the samples */
  const uint32_t *interface_cells;
  Number excess; /* of the density, to add to those cells */
} CouplingArguments;
