/* Finds where the boundary layers of bodies are laminar, although the case has the wall model. */
#pragma once
#include "setup/setup.h"

/* Sets each Body's is_laminar, stream, front and laminar_length, chooses backscatter, and gives the reasons. */
void laminar_bodies_find(Setup *setup, const Scene *scene);

/* Returns how many cells a body's layer has run at a point of its wall. It is infinite if the layer has no start. */
double body_run_at(const Body *body, const Units *units, Vec point);
bool body_is_laminar_at(const Body *body, const Units *units, Vec point, Vec normal);
/* Returns what an inlet's formulas give at a point in m, once a flow has settled. */
Vec inlet_velocity(const Case *c, const Boundary *inlet, Vec point);
