/* The report of a run for a browser: its set-up, pictures, results and their plots. */
#pragma once
#include "run/simulation.h"

/* Writes report.html, one page that needs no other file. Only rank 0 calls it, once the outputs are finished. */
bool report_write(const Simulation *simulation, Error *error);
