/* Cuts a grid into one box for each rank, by recursive bisection (Berger and Bokhari 1987). Each box is shrunk to its
 * fluid, and the solid left over belongs to no rank. */
#pragma once
#include <glib.h>

#include "comm/world.h"
#include "lattice/cell_runs.h"

/* The work that cells cause, in updates of a plain fluid cell. A cell near a wall and a ghost cell cost this much more.
 */
typedef struct {
  double solid, wall, ghost;
} CellCosts;

typedef struct {
  int cells[3];
  bool periodic[3];
  Box extent;           /* the part of the domain that the ranks share */
  const CellRuns *live; /* the cells of `extent` that the grid has, or NULL for all */
  bool flat;            /* the grid is 2D, so blocks have no halo along z */
  bool rows_wrap;       /* a block that spans the domain in x has no halo along x */
  bool keeps_solids;    /* no box is shrunk, since outputs read the solid too */
  CellCosts costs;
  GArray *boxes;   /* Box, by rank */
  GArray *work;    /* double, by rank, in the unit of CellCosts */
  GArray *dropped; /* Box: the solid parts of `extent` that belong to no rank */
} Decomposition;

/* Chooses the boxes so that the ranks have equal work and exchange little. Each rank passes the mask of its own
 * `block`, and together these show where the fluid is; there must be some. With a NULL mask, all live cells are fluid.
 * `ranks` need not be the size of the world. Returns false if there is too little fluid to share. Collective. */
bool decomposition_choose(Decomposition *decomposition, int ranks, const World *world, const Block *block,
                          const uint8_t *mask);
void decomposition_free(Decomposition *decomposition);

static inline Box decomposition_box(const Decomposition *d, int rank) { return g_array_index(d->boxes, Box, rank); }

/* Returns a rank's block, with its position, size and halo set, but not its memory layout. */
Block decomposition_block(const Decomposition *decomposition, int rank);

/* Numbers the boxes so that the numbers rise along any row of the domain. Returns the number of this rank's box, and
 * sets `places` to the count of distinct numbers. */
int decomposition_place_in_row(const Decomposition *decomposition, int rank, int *places);
/* Returns the rank that holds a cell, or the number of ranks if none does. The rank `likely` is tried first. */
int decomposition_holder(const Decomposition *decomposition, const int at[3], int likely);
