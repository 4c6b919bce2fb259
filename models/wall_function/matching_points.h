/* Places a matching point above each modelled patch of a block, on the host. */
#pragma once
#include "models/wall_function/kernels.h"
#include "setup/setup.h"

typedef struct {
  GArray *points;    /* MatchingPoint, one for each patch */
  GArray *rows;      /* uint32_t: see MatchingPoint.corners */
  RemoteCells cells; /* fetches the cells around the points, from this rank and from others */
} MatchingPoints;

/* Collective. */
MatchingPoints matching_points_find(const GridSetup *grid);
void matching_points_free(MatchingPoints *matching);
