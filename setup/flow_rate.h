/* Spreads each flow rate over its boundary's links, so that together they let in exactly that rate. */
#pragma once
#include "setup/setup.h"

/* Sets the links of flow-rate boundaries, and measures the areas of those and of the Windkessels. It also corrects the
 * area of velocity inlets, and adds viscosity where an outflow is imposed. Collective. */
bool inflows_create(Setup *setup, Error *error);
