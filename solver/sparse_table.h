/* Builds the tables of lattice/sparse.h on the host, and the plan that joins them to the other ranks'. */
#pragma once
#include "comm/plan.h"
#include "setup/setup.h"

typedef struct {
  SparseCells sparse;
  uint32_t places[MAX_DIRECTIONS]; /* in each column */
} SparseTable;

/* A block may have this many fluid cells, which leaves room for a spare place for each. */
#define MAX_SPARSE_CELLS (EDGE_PLACE / 2)

SparseTable sparse_table_create(const GridSetup *setup);
void sparse_table_free(SparseTable *table);

/* Brings to each edge from another rank what was sent along it, and to each link of a mirror or a face's outlet its
 * population from beside. The columns are those after the step. Collective. */
Plan sparse_table_plan(const SparseTable *table, const GridSetup *setup);
