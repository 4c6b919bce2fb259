/* Refuses combinations of keys that do not work together. docs/combinations.md lists the pairs. */
#pragma once
#include "case/case.h"

/* Checks openings, flow rates, Windkessels and a viscosity that depends on the shear rate. It also prepares the
 * waveforms. */
bool case_check_vessels(Case *c, Error *error);
/* Checks voxel images, the measurement of permeability, and sparse storage. */
bool case_check_porous(Case *c, Error *error);

/* Sets whether an outlet absorbs sound, and with that the rule that its links follow. */
void case_set_absorbing(const Case *c, Boundary *b, bool absorbing);
/* Checks what `liquid` and `second_fluid` have in common, once the models have been checked. */
bool case_check_phases(Case *c, Error *error);
