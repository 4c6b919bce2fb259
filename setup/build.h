/* Builds the set-up of a case: numerics, grids, masks, links and the models' plans. */
#pragma once
#include "setup/setup.h"

/* Returns the set-up, which the caller frees, or NULL on an error. A case far too large for the hardware is refused
 * before any work. The case must outlive the set-up. Collective. */
Setup *setup_create(Case *c, const World *world, const Hardware *hardware, Error *error);
/* Builds the set-up only as far as the mask, in boxes of equal size, and finds its pores. Collective. */
Setup *setup_create_mask(Case *c, const World *world, const Hardware *hardware, Error *error);
void setup_free(Setup *setup);
