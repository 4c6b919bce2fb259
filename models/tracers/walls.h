/* The walls that tracers can touch from a rank's cells, on the host. */
#pragma once
#include "models/tracers/kernels.h"
#include "setup/setup.h"

typedef struct {
  GArray *discs, *shapes, *first; /* the host's copies of the arrays of `bins` */
  WallBins bins;
} TracerWalls;

/* Finds the walls that tracers with radii up to `largest` cells can touch. Collective. */
TracerWalls tracer_walls_find(const GridSetup *grid, float largest);
void tracer_walls_free(TracerWalls *walls);
