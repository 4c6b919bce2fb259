/* Draws three cuts through a part at domain.fluid_at, with its passage and the names of the openings. */
#pragma once
#include "setup/setup.h"

/* Writes passage.png. Collective. */
bool passage_cuts_write(const Setup *setup, const char *folder, Error *error);
