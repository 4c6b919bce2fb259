/* Lays a grid for a budget of cells, the key domain.cells. */
#pragma once
#include "case/case.h"

/* A cell of a coarse run in which the fluid shears, away from walls. In m and 1/s. */
typedef struct {
  Bounds place;
  double vorticity;
} Shear;

static inline bool case_has_budget(const Case *c) { return node_find(c->root, "domain.cells"); }

/* Replaces the budget in the case by a spacing and by regions of `refine`, and adds those to `settings` as KEY=VALUE.
 * `shear` is a list of Shear. If it is NULL, the grid is the plain one for a coarse run, without details. */
bool budget_lay_grid(Case *c, const GArray *shear, GPtrArray *settings, Error *error);
/* Says what the regions of such settings are for, and whether they change the domain. */
void budget_explain(const GPtrArray *settings, GPtrArray *reasons, GPtrArray *warnings);
