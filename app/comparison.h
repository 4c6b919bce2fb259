/* One check of validation/list.cfg, on a run that has ended. For rank 0. */
#pragma once
#include "run/run.h"

/* An object with what, error, tolerance and passed; with measured and reference, which for a curve are lists of points.
 * NULL on an error. */
json_t *comparison_make(const Node *check, const Simulation *simulation, Error *error);
