/* The folder that a run writes to. Functions that take a world or a set-up are collective. */
#pragma once
#include "solver/setup.h"

/* Whether it holds the summary of a run that came to a good end. */
bool folder_has_results(const char *folder);
/* Refuses one that holds the results of another case, unless forced. */
bool folder_is_free(const Setup *setup, const char *folder, bool force, Error *error);
bool folder_create(const World *world, const char *folder, Error *error);
/* Creates it, removes what an earlier run left under the names that this one uses, and saves case.cfg. */
bool folder_prepare(const Setup *setup, const char *folder, Error *error);
