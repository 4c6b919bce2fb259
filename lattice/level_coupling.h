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

enum { GAP_PARTS = 16 };

/* A piece of a body's surface that the links of two levels miss, and the cell beside it; see setup/wall_gaps.h. */
typedef struct {
  uint32_t cell, surface;
  /* For each direction below the one at rest, in GAP_PARTS of a link: the missing links along it, less those against
   * it. */
  int16_t links[MAX_DIRECTIONS / 2];
} WallGap;

typedef struct {
  LatticeView view;
  Columns packed;
  const uint32_t *send_list;
  const Donor *donors;
  const Target *targets;
  const Restriction *restrictions;
  Number cell_ratio; /* the view's spacing over that of the packed cells */
  const uint32_t *interface_cells;
  void *field;  /* the scalar field that is filled from the first column of `packed` */
  size_t count; /* of the list's entries, for a kernel that takes several at once */
} CouplingArguments;
