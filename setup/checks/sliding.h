/* Checks moving walls. A wall stays in place, so its velocity must be tangential: a normal part would pump fluid
 * through it. */
#pragma once
#include "setup/setup.h"

/* Warns of a wall whose velocity points through its face. */
void sliding_check(Setup *setup);
