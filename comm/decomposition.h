/* A grid cut into a box for each rank, by recursive bisection (Berger and Bokhari 1987). Each box is shrunk to its
 * fluid, and the solid that this leaves over belongs to no rank. */
#pragma once
#include <glib.h>

#include "comm/world.h"
#include "lattice/box.h"

typedef struct {
  int cells[3];
  bool periodic[3];
  Box extent;     /* the part of the domain to share */
  bool flat;      /* there is no halo along z */
  bool rows_wrap; /* nor along x, in a block that spans it */
  bool by_fluid;  /* solid cells and walls cost nothing */
  GArray *boxes;  /* Box, by rank */
  GArray *dropped;
} Decomposition;

/* Sets the boxes, so that the ranks have equal work and exchange little. The ranks' `cell_counts` blocks and their
 * masks together show where the fluid is; there must be some, and without a mask it is everywhere. False if there is
 * too little of it to share. Collective. */
bool decomposition_choose(Decomposition *decomposition, const World *world, const Block *cell_counts,
                          const uint8_t *mask);
void decomposition_free(Decomposition *decomposition);

static inline Box decomposition_box(const Decomposition *d, int rank) { return g_array_index(d->boxes, Box, rank); }

/* A rank's block, without its layout. */
Block decomposition_block(const Decomposition *decomposition, int rank);

/* Numbers the boxes so that along any row of the domain the numbers rise. Returns a rank's, and how many there are. */
int decomposition_place_in_row(const Decomposition *decomposition, int rank, int *places);
/* The rank that has a cell, trying the `likely` one first; the number of ranks if none has. */
int decomposition_holder(const Decomposition *decomposition, const int at[3], int likely);
