#pragma once
#include "numerics/numerics.h"

/* The 16-bit ranges for a case, with warnings where their steps are too coarse for it. */
FixedGrid fixed_grid_choose(const Numerics *numerics, const Case *c, GPtrArray *warnings);
/* Works out the rest from the steps. */
void fixed_grid_complete(FixedGrid *grid);
