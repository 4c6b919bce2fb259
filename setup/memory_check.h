/* Whether a case fits in memory, and what would. */
#pragma once
#include "setup/setup.h"

/* Before any work, refuses what is sure not to fit, and names what it would probably take. Collective. */
bool may_fit(const GridSetup *setup, const Hardware *hardware, Error *error);

/* Refuses a case that needs `needed` bytes of a rank that has `available`, and names a spacing that would fit. `cures`
 * are further ones, each followed by a comma and a space. Always returns false. */
bool refuse_for_memory(const Setup *setup, double needed, double available, const char *where, const char *cures,
                       Error *error);
