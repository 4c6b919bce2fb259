/* Decides whether a case gets the wall model, and checks the surfaces that ask for it. */
#pragma once
#include "base/lines.h"
#include "numerics/parameters.h"

#define SUBLAYER_Y_PLUS 11

/* Sets y_plus and wall_model. The units, the collision and the subgrid model must be chosen already. */
bool wall_model_choose(Numerics *n, Case *c, GPtrArray *reasons, GPtrArray *warnings, Error *error);
