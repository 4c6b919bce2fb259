/* The results of heat and species: their means, and what crosses each surface. */
#pragma once
#include "analysis/result_writer.h"

/* The model's hook. */
void heat_write_results(ResultWriter *writer);
void heat_review(Solver *solver);
