/* Shares a machine's cores among its ranks. Both functions are collective. */
#pragma once
#include "comm/world.h"

/* By default Open MPI's mpirun binds each rank to one core or socket. If that leaves some of the job's cores idle, and
 * the user asked for no binding, the ranks take them all. */
void threads_widen_binding(const World *world);
/* Returns this rank's share of the cores that it may run on, which is at least 1. */
int threads_share(const World *world);
