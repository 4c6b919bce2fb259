/* Gaps and pores of a few cells spoil the resistance to the flow. This estimates by how much, from where the last step
 * dissipates its energy, so that a gap which carries no flow does not count. */
#pragma once
#include "analysis/results.h"

/* As a share of the resistance; 0 below 1%. Warns of a gap that matters. Collective. */
double grid_error_estimate(const Results *results);

/* What that share makes of one result's value. */
double grid_error_of(const Results *results, size_t index, double value, double share);
