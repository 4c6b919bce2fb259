/* The walls that tracers can touch from a rank's cells, on the host. */
#pragma once
#include <glib.h>

#include "models/tracers/kernels.h"

typedef struct Setup Setup;

typedef struct {
  GArray *discs, *first; /* what `bins` points to on the device */
  WallBins bins;
} TracerWalls;

/* For radii up to `largest` cells. Collective. */
TracerWalls tracer_walls_find(const Setup *setup, float largest);
void tracer_walls_free(TracerWalls *walls);
