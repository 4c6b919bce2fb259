/* The walls that tracers can touch from a rank's cells, on the host. */
#pragma once
#include "models/tracers/kernels.h"
#include "setup/setup.h"

typedef struct {
  GArray *discs, *first; /* what `bins` points to on the device */
  WallBins bins;
} TracerWalls;

/* For radii up to `largest` cells. Collective. */
TracerWalls tracer_walls_find(const GridSetup *setup, float largest);
void tracer_walls_free(TracerWalls *walls);
