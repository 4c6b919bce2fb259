/* Corrects a velocity inlet for its true area. Links cover whole cells, and the links along the inlet's edge belong to
 * the wall. Uncorrected, they would not carry the flow that the velocity gives over the true area. */
#pragma once
#include "setup/setup.h"

/* Scales the velocities of an inlet's links to carry the true flow, as far as possible in the cells along its rim.
 * Collective. */
void inlet_match_area(GridSetup *grid, int surface);

/* Returns whether the case has just two openings, and sets `ends` to their surfaces, in the case's order. */
bool inlet_find_passage(const Case *c, int ends[2]);
/* Sets Setup.passage_areas. Collective. */
void inlet_measure_passage(Setup *setup);
