/* Averages a run's results by the phase of its first moving body that turns or swings. */
#pragma once
#include "analysis/results.h"

#define PHASES_FILE "phases.csv"

/* Writes that file into the folder, if the averaging time holds a whole cycle. For rank 0. */
bool phases_write(const Results *results, const char *folder, Error *error);
