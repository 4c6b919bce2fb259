/* Links cover whole cells, and a wall takes those along its edge. So a velocity inlet's links would miss the flow that
 * its velocity and its true area make. */
#pragma once
#include "setup/setup.h"

/* Makes up the difference, as far as it can in the cells along the rim. Collective. */
void inlet_match_area(GridSetup *setup, int surface);
