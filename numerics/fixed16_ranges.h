/* Chooses the number ranges of 16-bit fixed-point storage. */
#pragma once
#include "numerics/numerics.h"

/* Returns the ranges for a case, and warns if their steps are too coarse for it. */
FixedGrid fixed_grid_choose(const Numerics *numerics, const Case *c, GPtrArray *warnings);
/* Derives the inverse steps, the ranges and the decoding offsets from `step`. */
void fixed_grid_complete(FixedGrid *grid);
