/* Tells how the terrain and the buildings lie in the domain, and warns where that spoils the wind. */
#pragma once
#include "setup/setup.h"

void site_check(Setup *setup);
/* Adds pairs of a label and a text to `whorl check`. */
void site_describe(const Setup *setup, GPtrArray *lines);
