/* Sizes the domain of a case whose fluid fills a body. */
#pragma once
#include "case/case.h"

/* Returns whether the domain must end exactly where it is said to along an axis, and not merely hold the fluid. It must
 * if its size is given, if the axis is periodic, or if a boundary lies on either face. */
bool domain_size_is_fixed(const Case *c, int axis);

/* Finds the passage at domain.fluid_at, if the case has one. If the case gives no size, sets the domain to the box
 * around that passage or the body that holds the fluid, and notes it as a default. */
bool domain_fit(Case *c, Error *error);
