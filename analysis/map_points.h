/* The points of a map: a horizontal grid at one height above the ground. */
#pragma once
#include "setup/setup.h"

enum { MOST_MAP_POINTS = 1000000 };

/* Returns the points in m, x fastest, or NULL on an error. The caller frees the array. */
GArray *map_points(const Setup *setup, const OutputSpec *spec, Error *error);
