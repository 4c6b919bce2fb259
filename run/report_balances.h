/* The parts of the report that add things up: the drag by part and along the bodies, and the balances. Each adds
 * nothing to the page if the case has no such thing. */
#pragma once
#include "run/answer.h"

/* `view` is the report's own view in 3D, or NULL. */
void report_add_drag(GString *page, const Answer *answer, const Output *view);
void report_add_mass_balance(GString *page, const Answer *answer);
void report_add_heat_balance(GString *page, const Answer *answer);
