/* Shares a machine's cores among its ranks. The first two functions are collective. */
#pragma once
#include "comm/world.h"

/* By default Open MPI's mpirun binds each rank to one core or socket. If that leaves some of the job's cores idle, and
 * the user asked for no binding, the ranks take them all. */
void threads_widen_binding(const World *world);
/* Returns this rank's share of the cores that it may run on, which is at least 1. */
int threads_share(const World *world);

/* OpenMP's threads spin while they wait for one another. If other programs take some of the cores, a step then lasts
 * many times as long as it would with fewer threads. */
typedef struct {
  int most;             /* the threads at the start; 0 if their number is the user's */
  double since, queued; /* the clock at the last look, and how long the threads had then waited for a core, in s */
  double retry_at;      /* on the clock */
} Crowding;

Crowding crowding_begin(bool is_host);
/* Takes as many threads away as have been waiting for a core, and tries them all again now and then. */
void crowding_adapt(Crowding *crowding);
void crowding_end(const Crowding *crowding);
