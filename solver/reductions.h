/* Sums over the fluid and the boundaries of all grids, in the lattice units of level 0. The functions that return a sum
 * wait for the device and are collective. */
#pragma once
#include "solver/solver.h"

typedef struct {
  Vec velocity; /* this and the next four are means over the volume */
  double speed, excess, energy, dissipation;
  double top_speed;
  bool has_diverged; /* some cell has diverged */
} FlowSums;

/* Queues the sums over the fluid into the entry `which` of Lattice.totals: TOTALS_FLOW or TOTALS_FEEDBACK. */
void sums_gather_flow(Solver *solver, size_t which);
/* Reads those sums and resets the entry. */
FlowSums sums_take_flow(Solver *solver, size_t which);

/* The mean of the excess density, and its greatest magnitude. */
typedef struct {
  double mean, peak;
} DensitySums;
DensitySums sums_density(Solver *solver);

/* The load on one surface and the flow through it, per step. */
struct WallSums {
  Load load;
  double inflow;
  double density, weight; /* density / weight is the mean excess density on the surface */
};

/* Queues the sums over one grid's links. Call it after queueing a step that records the links, and before incrementing
 * Lattice.step. */
void sums_gather_walls(Lattice *lattice);
/* Fills an entry for each surface with the mean of the last two steps. The solver must be at the step that
 * solver_advance was given as `measure_at`. */
void sums_read_walls(Solver *solver, WallSums *walls);

/* Returns a hash of the flow, the controllers and the models. It does not depend on the number of ranks. */
uint64_t sums_state_hash(Solver *solver);
/* Returns how many times a cell has left the ranges of 16-bit storage. */
uint64_t sums_clipped(Solver *solver);

/* Returns room on the device for `count` sums over surfaces. Each takes a Totals for every grid. */
Totals *sums_allocate(Solver *solver, size_t count);
/* Queues a kernel that adds the links of one surface to the sum `index` of those. */
void sums_over_surface(const Solver *solver, void (*kernel)(Stream, size_t, const LinkSumArguments *), guint surface,
                       Totals *totals, size_t index);
/* Reads and resets `count` such sums, added over all ranks. The caller frees the result. */
Totals *sums_take_all(Solver *solver, Totals *on_device, size_t count);
/* Returns one entry of a sum that was read, in the units of level 0. It scales as a length to the power `dimensions`.
 */
double sums_of_grids(const Solver *solver, const Totals *totals, size_t index, int sum, int dimensions);

/* Reads `count` entries of Lattice.totals from `first` on, summed over all ranks. */
void sums_read_totals(Lattice *lattice, size_t first, size_t count, Totals *totals);

/* Reads one entry of Lattice.totals, summed over all ranks, and resets it. */
Totals sums_take_totals(Lattice *lattice, size_t which);
