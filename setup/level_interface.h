/* Plans the interface between a grid and its parent. */
#pragma once
#include "setup/setup.h"

/* Returns the plan, which the caller frees. Warns of ghost cells that have no fluid near them on the other level.
 * Collective. */
Interface interface_create(const GridSetup *fine, const GridSetup *coarse);
void interface_free(Interface *interface);
