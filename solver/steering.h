/* Changes what a boundary, a body or a source imposes, between two steps. */
#pragma once
#include "solver/solver.h"

/* `key` is a dotted key that the case gives, and `text` its new value in the file's syntax. After a refusal nothing has
 * changed. Collective. */
bool solver_change(Solver *solver, const char *key, const char *text, Error *error);
