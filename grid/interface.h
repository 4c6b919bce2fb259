/* One rank's share of the interface between a grid and its parent, on the host. */
#pragma once
#include "comm/remote_cells.h"
#include "lattice/level_coupling.h"

/* How the ghosts of one side are filled from the other. */
typedef struct {
  GArray *donors; /* Donor, and after them one that ends the last's targets */
  GArray *targets, *restrictions;
  RemoteCells remote;
} GhostPlan;

typedef struct {
  GhostPlan fine, coarse;  /* by the side that is filled */
  GArray *interface_cells; /* uint32_t: the fluid leaves of the parent that touch the finer grid */
  uint64_t cell_count;     /* on all ranks */
} Interface;
