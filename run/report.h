#pragma once
#include "run/simulation.h"

/* Writes report.html, one page that needs no other file. For rank 0, once the outputs are finished. */
bool report_write(const Simulation *simulation, Error *error);
