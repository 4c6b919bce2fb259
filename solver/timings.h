/* Times each stage of each step with events on the device. The events are read long after they have happened, so timing
 * adds no waits. `timings` may be NULL: nothing is timed then, but stages are still marked as profiler ranges. */
#pragma once
#include "comm/world.h"
#include "lattice/device.h"

typedef struct Timings Timings;

/* Rank 0 writes the slowest rank's times to timings.csv, in ms, and every rank's last steps to timeline.json.
 * `grid_steps` is the number of steps that all grids together take in one step of level 0. Their times are added up. */
Timings *timings_create(Device *device, const World *world, const char *folder, size_t grid_steps);
void timings_free(Timings *timings);

/* Returns the id of the stage with this name, and adds the stage if it is new. All ranks must add and time the same
 * stages. */
int timings_add_stage(Timings *timings, const char *name);
void stage_begin(Timings *timings, const Device *device, const char *name, int stage, int64_t step, Stream stream);
void stage_end(Timings *timings, const Device *device, Stream stream);

/* Writes out the oldest steps if events are running short. Call it before each step. Collective. */
void timings_make_room(Timings *timings, int64_t step);

/* Writes out the remaining steps. Returns a table of the totals and of the imbalance between ranks, which the caller
 * frees. Collective. */
char *timings_finish(Timings *timings, Error *error);
