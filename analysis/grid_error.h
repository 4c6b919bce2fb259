/* Estimates the error that gaps and pores of a few cells make in the resistance to the flow. Each is weighted by the
 * energy that it dissipates at the last step, so a gap that carries no flow does not count. */
#pragma once
#include "analysis/results.h"

/* Returns the relative error of the resistance, or 0 if that is below 1%. Warns of a gap that matters. Collective. */
double grid_error_estimate(const Results *results);

/* Returns the absolute error that this relative error, `share`, causes in one result's value. */
double grid_error_of(const Results *results, size_t index, double value, double share);
