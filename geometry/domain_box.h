/* The domain of a case whose fluid fills a body. */
#pragma once
#include "case/case.h"

/* Whether the domain must end exactly where it is said to along an axis, and not merely hold the fluid. */
bool domain_is_tied(const Case *c, int axis);

/* Gives a case without a size the box around that body, and notes it as a default. */
bool domain_fit(Case *c, Error *error);
