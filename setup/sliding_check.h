/* A wall stays in place, so its velocity must lie along it: any other part pumps fluid through it. */
#pragma once
#include "setup/setup.h"

/* Warns of a face that blows or sucks so, and refuses a spinning body that would have to turn. Collective. */
bool sliding_check(Setup *setup, Error *error);
