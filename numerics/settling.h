/* How long a flow takes to settle, and the times of a run to a steady state that follow from it. */
#pragma once
#include "base/lines.h"
#include "numerics/parameters.h"

/* Sets `flow_through_time`, and notes the defaults of time.steady, time.ramp and time.end in the case. */
void settling_choose(Numerics *n, Case *c, GPtrArray *reasons);

/* Returns the time in s by which a flow that starts from rest has developed. */
double settling_developed_time(const Numerics *n, const Case *c);

/* A stirred flow is never steady. Returns the steps of the run, which are fewer than `steps` if it creeps and the case
 * asks for a steady state. */
double settling_limit_steps(const Numerics *n, const Case *c, double steps, GPtrArray *warnings);
