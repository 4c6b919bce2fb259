/* Finds where the boundary layers of bodies are laminar, although the case has the wall model. */
#pragma once
#include "setup/setup.h"

/* Sets Body.stream, Body.is_laminar and Body.laminar_run, and gives the reasons. */
void laminar_bodies_find(Setup *setup, const Scene *scene);

/* Returns how many cells a body's layer has run at a point of its wall, or 0 if it has turned turbulent by then. */
double laminar_run_at(const Body *body, const Units *units, Vec point, Vec normal);
