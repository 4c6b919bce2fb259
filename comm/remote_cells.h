/* Cells that a rank wants from whichever rank holds them. Every function that takes wishes is collective. */
#pragma once
#include "comm/plan.h"

typedef struct {
  int at[3]; /* in the whole domain */
} CellRequest;

/* Moves rows of a field that has one for each cell lent, and then one for each wish that another rank grants. */
typedef struct {
  Plan plan;
  GArray *send_list; /* uint32_t: cells of this block */
  uint32_t *row_of;  /* each wish */
  size_t rows;
  bool any; /* on any rank */
} RemoteCells;

/* The row of a cell that no rank holds is left alone. */
RemoteCells remote_cells_plan(const Decomposition *decomposition, const World *world, const Block *block,
                              const GArray *requests);
void remote_cells_free(RemoteCells *remote);

/* The mask of each cell, or 0 where no rank holds it. Free it. */
uint8_t *remote_cells_fetch_masks(const Decomposition *decomposition, const World *world, const Block *block,
                                  const uint8_t *mask, const GArray *requests);
