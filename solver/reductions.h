/* Sums over the fluid and the boundaries of all grids, in the lattice units of level 0. Those that return one wait for
 * the device, and are collective. */
#pragma once
#include "solver/solver.h"

typedef struct {
  Vec velocity; /* these are means, by volume */
  double speed, excess, energy, dissipation;
  double top_speed;
  bool is_broken;
} FlowSums;

/* Queues one of the flow's totals, TOTALS_FLOW or TOTALS_FEEDBACK; taking it empties it. */
void sums_gather_flow(Solver *solver, size_t which);
FlowSums sums_take_flow(Solver *solver, size_t which);

/* Of the excess density: its mean, and its greatest size. */
typedef struct {
  double mean, peak;
} DensitySums;
DensitySums sums_density(Solver *solver);

/* Each for one step. */
struct WallSums {
  Load load;
  double inflow;
  double density, weight; /* their ratio is the mean excess */
};

/* Queues the totals of one grid's links, once a step that records them is queued and before it is counted. */
void sums_gather_walls(Lattice *lattice);
/* One for each owner, at a step that was measured at. */
void sums_read_walls(Solver *solver, WallSums *walls);

uint64_t sums_state_hash(Solver *solver);
/* How often a cell has left the 16-bit ranges. */
uint64_t sums_clipped(Solver *solver);

/* Queues a kernel that sums over the links of one surface into `totals` on the device. */
void sums_over_surface(const Lattice *lattice, void (*kernel)(Stream, size_t, const LinkSumArguments *), guint surface,
                       Totals *totals);

/* Some totals of one grid, over all ranks. */
void sums_read_totals(Lattice *lattice, size_t first, size_t count, Totals *totals);

/* Reads one of the solver's totals, and clears it. */
Totals sums_take_totals(Lattice *lattice, size_t which);
/* Likewise for some on the device. Free them. */
Totals *sums_take_all(Solver *solver, Totals *on_device, size_t count);
