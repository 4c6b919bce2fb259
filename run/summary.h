/* Describes a run and what it found, as JSON and in words. Only rank 0 needs these functions. */
#pragma once
#include "run/simulation.h"

extern const char *const ending_names[];

json_t *summary_json(const Simulation *simulation);
bool summary_write(const Simulation *simulation, Error *error);
json_t *summary_numerics(const Simulation *simulation);

/* Returns the set-up in words, as alternating headings and texts. The caller frees the array. */
GPtrArray *summary_setup_lines(const Simulation *simulation);

/* Returns a sentence that compares the last cycle with the one before, or NULL without a waveform. The caller frees
 * it. */
char *summary_cycle_text(const Simulation *simulation);
