/* What the keys of openings, flow rates, Windkessels and blood need of the rest. */
#pragma once
#include "case/case.h"

bool case_check_vessels(Case *c, Error *error);

/* Also chooses the rule that its links follow. */
void case_set_absorbing(const Case *c, Boundary *b, bool absorbing);
