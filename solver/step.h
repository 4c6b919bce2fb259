/* The time step. It runs the stages of the storage and of the models, and pauses for the controllers, without naming
 * any of them. Every function is collective. */
#pragma once
#include "solver/solver.h"

/* Queues steps until `step`. Forces are gathered over the two steps that end at `measure_at`, since they can alternate
 * from one step to the next. With `gather_flow`, the flow's totals before the first step are gathered too. */
void solver_advance(Solver *solver, int64_t step, int64_t measure_at, bool gather_flow);

/* Stops stepping the flow; see FrozenFlow. The forces must have been gathered at the present step, and that must be 4
 * to 7 times a power of two, so that it is a multiple of the stride. */
void solver_freeze_flow(Solver *solver, double longest_stride);

/* Updates the controllers that are due at the present step. */
void solver_update_controllers(Solver *solver);
/* Recomputes the values that are derived from the flow, such as those at matching points, so that they can be observed.
 * Checkpoints do not store them. */
void lattice_refresh(Lattice *lattice);
/* Records a batch of steps as a graph, if the case gains from replaying one. */
void solver_record_graph(Solver *solver);
/* Brings the models' halos up to date, for work that reads them between two steps. Collective. */
void lattice_complete_halos(Lattice *lattice);
