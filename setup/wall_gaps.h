/* Where a body crosses the edge of a level, the links of the two levels overlap or leave a gap, by up to a cell. Left
 * alone, that would make its force of first order in the spacing. This finds the missing links, so that the sums can
 * add what they would exchange. */
#pragma once
#include "setup/setup.h"

/* Sets each grid's `wall_gaps`. Collective. */
void wall_gaps_find(Setup *setup);
