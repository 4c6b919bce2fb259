/* What a run was and what it found, for programs and for people. These are for rank 0. */
#pragma once
#include "run/simulation.h"

extern const char *const ending_names[];

json_t *summary_json(const Simulation *simulation);
bool summary_write(const Simulation *simulation, Error *error);
json_t *summary_numerics(const Simulation *simulation);

/* The set-up in words: a heading, then its text, and so on. */
GPtrArray *summary_setup_lines(const Simulation *simulation);

/* How the last cycle compares with the one before; NULL without a waveform. Free it. */
char *summary_cycle_text(const Simulation *simulation);

/* Its error includes that of narrow gaps and pores. */
Statistics summary_statistics(const Simulation *simulation, size_t result);
