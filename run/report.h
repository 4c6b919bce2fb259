/* Writes report.html: one page that opens with a run's answer. Only rank 0 calls this. */
#pragma once
#include "run/simulation.h"

/* While the run `goes_on`, the page has the results so far, and reloads itself. */
bool report_write(const Simulation *simulation, bool goes_on, Error *error);
