/* Fetches cells from whichever ranks hold them. Every function that takes requests is collective. */
#pragma once
#include "comm/plan.h"

typedef struct {
  int at[3]; /* the cell's coordinates in the whole domain */
} CellRequest;

/* A plan for a buffer with one row of values per cell. The buffer holds the cells requested from this rank, and then
 * the cells that this rank receives. */
typedef struct {
  Plan plan;
  GArray *send_list; /* uint32_t: the cells of this block that fill the first rows */
  uint32_t *row_of;  /* for each request, the row that holds its answer */
  size_t rows;       /* the length of the buffer */
  bool any;          /* whether any rank has a request */
} RemoteCells;

/* Plans the exchange for an array of CellRequest. A cell that no rank holds gets a row that is never written. */
RemoteCells remote_cells_plan(const Decomposition *decomposition, const World *world, const Block *block,
                              const GArray *requests);
void remote_cells_free(RemoteCells *remote);

/* Returns the mask of each requested cell, or 0 where no rank holds the cell. The caller frees the array. */
uint8_t *remote_cells_fetch_masks(const Decomposition *decomposition, const World *world, const Block *block,
                                  const uint8_t *mask, const GArray *requests);
