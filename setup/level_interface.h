/* Plans the interface between a grid and its parent. */
#pragma once
#include "setup/setup.h"

/* Collective. Warns of ghosts that the other level has no fluid near. */
Interface interface_create(const GridSetup *fine, const GridSetup *coarse);
void interface_free(Interface *interface);
