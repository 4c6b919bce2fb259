/* Limits on the time step that show only once the cells and links are known. */
#pragma once
#include "setup/setup.h"

/* Whether the set-up calls for a shorter step than it has. If so, the case's next set-up gets one. Collective. */
bool time_step_limit_by_geometry(const Setup *setup);
