/* Builds the tables of lattice/sparse.h on the host, and the halo plan that joins them to those of other ranks. */
#pragma once
#include "comm/plan.h"
#include "setup/setup.h"

typedef struct {
  SparseCells sparse;
  uint32_t places[MAX_DIRECTIONS]; /* the length of each column, with its spare places */
} SparseTable;

/* A block may have this many fluid cells, which leaves room for a spare place for each. */
#define MAX_SPARSE_CELLS (EDGE_PLACE / 2)

SparseTable sparse_table_create(const GridSetup *grid);
void sparse_table_free(SparseTable *table);

/* Plans the halo exchange. An edge that comes from another rank receives the population that was sent along it. A link
 * of a mirror or of an outlet on a face receives its population from the cell beside it. The plan addresses the columns
 * as they are after the step. Collective. */
Plan sparse_table_plan(const SparseTable *table, const GridSetup *grid);
