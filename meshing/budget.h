/* Lays a grid for a budget of cells, the key domain.cells. */
#pragma once
#include "case/case.h"

/* Replaces the budget in the case by a spacing and by regions of `refine`, and adds those to `settings` as KEY=VALUE.
 * It leaves a case without a budget alone. The grid depends on the case alone. */
bool budget_lay_grid(Case *c, GPtrArray *settings, Error *error);
