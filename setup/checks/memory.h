/* Checks that a case fits in memory, and suggests a spacing that would. */
#pragma once
#include "setup/setup.h"

/* Refuses a grid that is sure not to fit, before any work, and estimates the memory that it needs. Collective. */
bool memory_may_fit(const GridSetup *grid, const Hardware *hardware, Error *error);

/* Refuses a case that needs `needed` bytes on a rank that has `available`, and names a spacing that would fit. `where`
 * names the memory. `cures` lists further remedies, each followed by a comma and a space. Always returns false. */
bool refuse_for_memory(const Setup *setup, double needed, double available, const char *where, const char *cures,
                       Error *error);
