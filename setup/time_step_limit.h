/* Limits on the time step that show only once the cells and links are known. */
#pragma once
#include "setup/setup.h"

/* Returns whether the set-up needs a shorter time step than it has. If so, it records the limit in the case, for the
 * next set-up. Collective. */
bool time_step_limit_by_geometry(const Setup *setup);
