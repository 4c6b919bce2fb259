/* The file from which a drainage goes on. The functions are collective. */
#pragma once
#include "solver/drainage/drainage.h"

bool drainage_state_save(Drainage *drainage, const char *path, Error *error);
/* Fails if the file was saved with other settings. Does nothing if there is no file. */
bool drainage_state_load(Drainage *drainage, const char *path, Error *error);
/* Whether there is a file, of a drainage that has not reached its end. */
bool drainage_state_is_unfinished(const World *world, const char *path);
