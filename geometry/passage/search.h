/* Finds the passage of a part: caps the part's ends, floods it from domain.fluid_at, and says where it leaks. */
#pragma once
#include "geometry/passage/passage.h"

/* Sets c->passage, unless the case has it. Every rank finds the same. The case's spacing must be set. */
bool passage_find(Case *c, Error *error);
