/* Looks for slips in the keys that `liquid` and `second_fluid` share. */
#pragma once
#include "setup/setup.h"

/* Refuses a `where` that is no condition, and adds warnings. It is collective, and all ranks get the same result. */
bool phase_check(Setup *setup, Error *error);
