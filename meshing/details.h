/* Finds the tight curves and the narrow gaps of a case's surfaces. */
#pragma once
#include "meshing/measures.h"

/* A place that needs cells well below its `size`, which is a radius of curvature or two thirds of a gap. In m. */
typedef struct {
  Bounds place;
  double size;
  const BodyMeasures *body;
} Detail;

/* Returns the Details whose size lies between half a cell of `spacing` and `most_cells` of them. A sharp edge or a
 * corner is none, since no grid resolves it. */
GArray *details_find(const Survey *survey, double spacing, double most_cells);
