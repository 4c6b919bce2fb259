/* Checks the keys that work only with some others, and refuses the rest. docs/combinations.md lists the pairs. */
#pragma once
#include "case/case.h"

/* For openings, flow rates, Windkessels and a viscosity that depends on the shear. It also prepares the waveforms. */
bool case_check_vessels(Case *c, Error *error);
/* For images, permeability and sparse storage. */
bool case_check_rocks(Case *c, Error *error);

/* Sets whether an outlet absorbs sound, and with that the rule that its links follow. */
void case_set_absorbing(const Case *c, Boundary *b, bool absorbing);
