/* Spreads each flow rate over its boundary's links, so that together they let in exactly that. */
#pragma once
#include "setup/setup.h"

/* Also measures the areas of those boundaries, and of the Windkessels. Collective. */
bool inflows_create(GridSetup *setup, Error *error);
