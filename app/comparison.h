/* Evaluates one check of validation/list.cfg on a run that has ended. Only rank 0 uses it. */
#pragma once
#include "run/run.h"

/* Returns an object with the members what, error, tolerance, passed, measured and reference. For a curve the last two
 * are lists of points. Returns NULL on an error. */
json_t *comparison_make(const Node *check, const Simulation *simulation, Error *error);
