/* The time of each stage at each step, from events on the device. They are read long after they have happened, so
 * timing adds no waits. Every function does nothing with NULL, and stages are profiler ranges either way. */
#pragma once
#include "comm/world.h"
#include "lattice/device.h"

typedef struct Timings Timings;

/* Rank 0 writes the slowest rank's times to timings.csv, in ms, and every rank's last steps to timeline.json.
 * All grids together take `grid_steps` in one step of level 0, and their times are added up. */
Timings *timings_create(Device *device, const World *world, const char *folder, size_t grid_steps);
void timings_free(Timings *timings);

/* All ranks add, and later time, the same stages. */
int timings_add_stage(Timings *timings, const char *name);
void stage_begin(Timings *timings, const Device *device, const char *name, int stage, int64_t step, Stream stream);
void stage_end(Timings *timings, const Device *device, Stream stream);

/* Call it before each step: when events run short, it writes out the oldest steps. Collective. */
void timings_make_room(Timings *timings, int64_t step);

/* Writes out the rest, and returns a table of totals and of the imbalance between ranks. Collective. */
char *timings_finish(Timings *timings, Error *error);
