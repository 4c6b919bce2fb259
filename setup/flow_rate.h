/* Spreads each flow rate over its boundary's links, so that together they let in exactly that. */
#pragma once
#include "setup/setup.h"

#define INFLOW_UNIT 4294967296.0 /* in whole numbers, a sum does not depend on the ranks */

/* The times at which the boundaries are looked at, in s. They cover a cycle; or else all from an instant to 30,000
 * crossings, since the end of a run may move. */
double inflow_time_to_look(const Case *c, int index, int count);

/* Also measures the areas of those boundaries, and of the Windkessels. Collective. */
bool inflows_create(Setup *setup, Error *error);
