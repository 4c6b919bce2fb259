/* Interpolated bounce-back does not quite conserve mass: a vessel's walls lose up to a percent of its flow, and the
 * density in a drum would drift without end. So their net flux is measured now and then, and all of them seep evenly
 * against it. Only spinning bodies, and the walls of fluid that a body holds, are treated so: elsewhere, sealed pockets
 * would fill up. */
#pragma once
#include "io/archive.h"

typedef struct Setup Setup;
typedef struct Solver Solver;

enum { LEAK_STEPS = 65 }; /* between two measurements; odd, since the flux can alternate */

typedef struct {
  double area; /* the flow that a seep of 1 takes; 0 where nothing is done */
  double transpiration;
} Leak;

void leak_mark_links(Setup *setup);

/* These are collective. */
void leak_create(Solver *solver);
/* At a multiple of its steps, the last of which has recorded its links. */
void leak_mend(Solver *solver);
void leak_keep(Solver *solver, Archive *archive);
