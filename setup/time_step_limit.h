/* What the time step depends on that shows only once the cells and links are known. */
#pragma once
#include "setup/setup.h"

/* Returns whether the set-up needs a shorter time step than it has. If so, it records the limit in the case, for the
 * next set-up. Collective. */
bool time_step_limit_by_geometry(const Setup *setup);

/* Returns whether the case is a laminar flow along a straight passage, far slower than reference.velocity. Its
 * pressure drop is small, and numerics for a faster flow would spoil that. If so, it records the mean speed in the
 * case, for the next set-up. Collective. */
bool time_step_find_mean_speed(const Setup *setup);

/* Returns the mean stress in Pa with which the walls balance a force or a difference of pressures. Returns 0 if a speed
 * is imposed, since the stress then depends on the flow. Collective. */
double driven_wall_stress(const Setup *setup);
